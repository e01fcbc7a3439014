"""Keeps an account's suggester loaded in a process of its own, and swaps in a new one when the filing changes."""

import logging
import threading
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from mailaudit.domain import Envelope, Suggestion
from mailaudit.errors import MailauditError, StillLearning
from mailaudit.jobs.worker import Worker, stopped
from mailaudit.jobs.workspace import Workspace

if TYPE_CHECKING:
    from mailaudit.jobs.learning.suggest import Suggester

log = logging.getLogger(__name__)

T = TypeVar("T")

WAIT_SECONDS = 3
# After a load, rest this many times as long as it took, so that busy filing costs little of a core.
REST = 5
INBOX_MESSAGES = 500


class ModelHost:
    def __init__(self, work: Workspace) -> None:
        self._work = work
        self._worker: Worker | None = None
        self._asking = threading.Lock()
        self._stale, self._loaded = threading.Event(), threading.Event()
        self._obstacle = "mailaudit is still reading and learning your mail. Try again in a little while."
        threading.Thread(target=self._keep_fresh, daemon=True).start()

    @property
    def ready(self) -> bool:
        return self._worker is not None

    def refresh(self) -> None:
        self._stale.set()

    def suggest(self, raws: list[bytes], count: int) -> list[list[Suggestion]]:
        return self._ask(_suggest, raws, count)

    def sort_inbox(self) -> list[tuple[Envelope, str, Suggestion]]:
        return self._ask(_sort_inbox, self._work)

    def _ask(self, function: Callable[..., T], *arguments: Any) -> T:
        if not self.ready:
            self.refresh()
            self._loaded.wait(WAIT_SECONDS)
        with self._asking:
            if self._worker is None:
                raise StillLearning(self._obstacle)
            try:
                return self._worker.call(function, *arguments)
            finally:
                if self._worker.broken:
                    self._worker = None

    def _keep_fresh(self) -> None:
        loaded_mark = None
        while self._stale.wait():
            self._stale.clear()
            began = time.monotonic()
            try:
                with self._work.store() as store:
                    mark = store.mirror.filing_mark() if store.notes.get("last sync") else None
                if mark and (mark != loaded_mark or not self.ready):
                    self._load()
                    loaded_mark = mark
            except MailauditError as error:
                self._obstacle = str(error)
                if not stopped.is_set():
                    log.warning("%s: no suggestions. %s", self._work.name, error)
            time.sleep(min(REST * (time.monotonic() - began), 300))

    def _load(self) -> None:
        spare: Worker | None = Worker()
        try:
            if spare and spare.call(_load, self._work):
                with self._asking:
                    self._worker, spare = spare, self._worker
                self._loaded.set()
            else:
                self._obstacle = "No mail is filed in a topic folder yet, so there is nothing to learn from."
        finally:
            if spare:
                spare.close()


# What follows runs in the worker.
_suggester: "Suggester"


def _load(work: Workspace) -> bool:
    from threadpoolctl import threadpool_limits

    from mailaudit.jobs.learning.suggest import load_suggester

    global _suggester
    if (loaded := load_suggester(work)) is None:
        return False
    _suggester = loaded
    # One message is too little to share out, and waiting for a busy second core is slow.
    threadpool_limits(1)
    # The first answer builds what later ones reuse.
    _suggest([b""], 1)
    return True


def _suggest(raws: list[bytes], count: int) -> list[list[Suggestion]]:
    from mailaudit.text.message import read_message

    return _suggester.suggest([read_message(raw) for raw in raws], count)


def _sort_inbox(work: Workspace) -> list[tuple[Envelope, str, Suggestion]]:
    from mailaudit.jobs.learning.suggest import inbox_mail

    messages = inbox_mail(work, INBOX_MESSAGES)
    answers = zip(messages, _suggester.suggest([message for _, message in messages], 1), strict=True)
    return [(message.envelope, folder, best) for (folder, message), (best,) in answers]
