"""Filing new mail from the inbox by itself, where the owner has switched that on."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mailaudit.domain import Actor, AutoFile, Change, Key, Message, Moved, Ranking
from mailaudit.jobs.filing.watchdog import check_the_promise, filed_today, why_stopped
from mailaudit.jobs.moves.batch import BatchRun, Step
from mailaudit.jobs.sync.run import sync_from
from mailaudit.jobs.workspace import Workspace
from mailaudit.sources.base import Flags, Mover
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder

# Mail that is still unread after this long has been left.
WAITS_SECONDS = 30 * 86400
# All that is filed between two digests is one batch, unless they are further apart than this.
BATCH_SECONDS = 36 * 3600
_NOTE = "auto file"

Ask = Callable[[Sequence[Message]], Sequence[Ranking]]


@dataclass(frozen=True)
class AutoFiled:
    moved: Sequence[Moved] = ()
    again: bool = False  # some mail is being read, and is to be looked at again


def file_new_mail(work: Workspace, ask: Ask, grace: float = 0) -> AutoFiled:
    """Right after a sync. grace: for how many seconds mail that has just been opened stays in view."""
    with work.store() as store:
        if work.account.auto_file == AutoFile.OFF:
            store.notes.put(_NOTE, None)
            return AutoFiled()
        from mailaudit.jobs.labels import Labels  # with NumPy, which a plain sync does without

        with store.locked():
            now, state, last = time.time(), store.notes.get(_NOTE), store.events.last_id()
            inboxes = Labels.read(store, work.account).inboxes
            # The first pass only notes where the events stand: what is in the inbox by now stays there.
            if not (state or store.notes.get("sync was whole")):
                return AutoFiled()
            waiting = _waiting(store, state, inboxes, now) if state else {}
            check_the_promise(store)
            moved: list[Moved] = []
            if why_stopped(store, work.account, now):
                waiting = {}
            elif waiting:
                with work.mover() as mover:
                    moved = _Filer(work, store, mover, inboxes, waiting).file(ask, now, grace)
            store.notes.put(_NOTE, {"event": last, "waiting": waiting})
            return AutoFiled(moved, any(opened for _, opened in waiting.values()))


# By fingerprint: when it arrived, and when it was first seen to be read.
_Waiting = dict[str, tuple[float, float | None]]


def _waiting(store: AccountStore, state: dict[str, Any], inboxes: frozenset[int], now: float) -> _Waiting:
    """A message that anyone has moved is out, and so is one whose move a crash has left open."""
    waiting: _Waiting = state["waiting"] | {
        one.fingerprint: (one.at, None)
        for one in store.events.after(state["event"])
        if (one.kind, one.actor) == (Change.ARRIVED, Actor.SERVER) and one.target in inboxes
    }
    return {
        fingerprint: times
        for fingerprint, times in waiting.items()
        if now - times[0] < WAITS_SECONDS
        and not store.events.moves_of(fingerprint)
        and inboxes & store.mirror.folders_holding([store.messages.number_of(fingerprint) or 0])
    }


class _Filer:
    """It takes out of `waiting` what it has decided on. Each message is asked about once."""

    def __init__(
        self, work: Workspace, store: AccountStore, mover: Mover, inboxes: frozenset[int], waiting: _Waiting
    ) -> None:
        self._work, self._store, self._mover, self._inboxes, self._waiting = work, store, mover, inboxes, waiting

    def file(self, ask: Ask, now: float, grace: float) -> list[Moved]:
        store, account = self._store, self._work.account
        ready = self._ready(now, grace)
        messages = list(store.messages.read(list(ready)))
        sure = {
            number: (message.envelope, best.folder)
            for number, message, ranking in zip(ready, messages, ask(messages) if ready else (), strict=True)
            for best in ranking.suggestions[:1]
            if best.sure and not message.envelope.is_digest
        }
        if not sure:
            return []
        paths = {path for _, path in sure.values()}
        involved = self._inboxes | {one.id for one in store.folders.present() if one.folder.path in paths}
        unreadable = sync_from(self._mover, self._work, involved, mover=self._mover).problems
        folders = {one.folder.path: one for one in store.folders.present() if one.folder.path not in unreadable}
        # The owner may have flagged or moved one while the model was being asked.
        steps = [
            Step(number, sure[number][0], inbox, key, folders[sure[number][1]])
            for number, (inbox, key, flags) in self._looked_up(list(sure)).items()
            if not flags.flagged and {sure[number][1], inbox.folder.path} <= folders.keys()
        ]
        room = account.auto_file_limit - filed_today(store, account, now)
        return BatchRun(self._mover, store, self._work, Actor.AUTOMATIC).perform(steps[:room], self._batch(now))

    def _ready(self, now: float, grace: float) -> list[int]:
        fingerprints = {self._store.messages.number_of(one) or 0: one for one in self._waiting}
        found, ready = self._looked_up(list(fingerprints)), []
        for number, fingerprint in fingerprints.items():
            arrived, opened = self._waiting.pop(fingerprint)
            if number not in found:
                continue
            opened = (opened or now) if found[number][2].seen else None
            if self._work.account.auto_file == AutoFile.NEW or (opened and now - opened >= grace):
                ready.append(number)
            else:
                self._waiting[fingerprint] = (arrived, opened)
        return ready

    def _looked_up(self, numbers: list[int]) -> dict[int, tuple[StoredFolder, Key, Flags]]:
        """Of those that are in an inbox once, nowhere else, and not kept there."""
        store, found = self._store, {}
        kept = {one.message for one in store.mishaps.traces_of(numbers) if one.is_kept}
        alone = {places[0]: one for one in numbers if len(places := store.mirror.places(one)) == 1 and one not in kept}
        for inbox in (one for one in store.folders.present() if one.id in self._inboxes):
            keys = [key for folder, key in alone if folder == inbox.id]
            for key, flags in self._mover.flags(inbox.folder, inbox.uidvalidity, keys).items() if keys else ():
                if number := alone.get((inbox.id, key)):
                    found[number] = (inbox, key, flags)
        return found

    def _batch(self, now: float) -> int | None:
        for last in self._store.events.automatic_moves(1):
            if (
                last.batch > self._store.notes.get("auto file told", 0)
                and now - self._store.events.of_batch(last.batch)[0].at < BATCH_SECONDS
            ):
                return last.batch
        return None
