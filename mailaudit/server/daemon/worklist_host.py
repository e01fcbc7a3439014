"""Keeps an account's worklist, and has it counted again when someone looks and the mail has changed."""

import threading
import time
from contextlib import closing
from typing import NamedTuple

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.workspace import Workspace
from mailaudit.admin.worklist import Worklist, heaps_of, make_worklist
from mailaudit.errors import describe_error
from mailaudit.learning.guide import answers_given
from mailaudit.server.bridge.handle import Counted
from mailaudit.sync.records import LastSync
from mailaudit.workers import Worker

# For new mail alone, counting may take this share of the time.
BUSY_SHARE = 0.2
AFTER_A_FAILURE_SECONDS = 30


class _Basis(NamedTuple):
    """What a count rests on."""

    voiding: object  # if this changes, the count is wrong and not only behind
    sizes: dict[int, int]
    last_event: int

    def voids(self, old: "_Basis") -> bool:
        return self.voiding != old.voiding or any(self.sizes.get(heap, 0) < size for heap, size in old.sizes.items())


class WorklistHost:
    def __init__(self, work: Workspace) -> None:
        self._work, self._looking = work, threading.Lock()
        self._last: tuple[_Basis, Worklist | None, str] | None = None
        self._thread: threading.Thread | None = None
        self._not_before = 0.0

    def look(self) -> Counted:
        if not (basis := self._basis()):
            return Counted(None, False, "")
        with self._looking:
            is_counting = bool(self._thread and self._thread.is_alive())
            if self._last and basis.voids(self._last[0]):
                self._last = None
            counted_on, worklist, problem = self._last or (None, None, "")
            is_behind = counted_on != basis or not worklist
            if is_behind and not is_counting and (not self._last or time.monotonic() > self._not_before):
                self._thread = threading.Thread(target=self._count, args=(basis,), daemon=True)
                self._thread.start()
            return Counted(worklist, is_behind and not problem, problem)

    def has_finished(self, seconds: float = 0) -> bool:
        if thread := self._thread:
            thread.join(max(0, seconds))
        return not (thread and thread.is_alive())

    def _basis(self) -> _Basis | None:
        with self._work.store() as store:
            if not store.records.get(LastSync).at:
                return None
            labels = Labels.read(store, self._work.account)
            sizes = {folder.id: size for folder, size in heaps_of(store, labels).items()}
            voiding = store.messages.reading(), store.folders.paths(), answers_given(store, labels)
            return _Basis(voiding, sizes, store.events.last_id())

    def _count(self, basis: _Basis) -> None:
        began = time.monotonic()
        try:
            with closing(Worker()) as worker:
                self._last = basis, worker.call(make_worklist, self._work), ""
            self._not_before = began + (time.monotonic() - began) / BUSY_SHARE
        except Exception as error:  # whatever it is, the daemon goes on and says so
            self._last = basis, None, describe_error(error)
            self._not_before = time.monotonic() + AFTER_A_FAILURE_SECONDS
