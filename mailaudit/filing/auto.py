"""Filing new mail from the inbox by itself, by the owner's rules, and by the model where that is switched on."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.workspace import Workspace
from mailaudit.config import AutoFile
from mailaudit.filing.by_rules import file_by_rules
from mailaudit.filing.claim import claim, filed_elsewhere, files_here, is_unclaimed, stake_claim, stand_down
from mailaudit.filing.inbox import alone_in_an_inbox, arrivals_after, open_batch
from mailaudit.filing.records import Waiting, WaitingMail
from mailaudit.filing.watchdog import check_the_promise, filed_today, resume, why_stopped
from mailaudit.mail.message import Envelope, Message
from mailaudit.model.suggestion import Ranking
from mailaudit.plans.batch import BatchRun, Step
from mailaudit.plans.moved import Moved
from mailaudit.plans.stays import what_stays
from mailaudit.sources.base import Mover
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor
from mailaudit.sync.records import LastSync
from mailaudit.sync.run import sync_from

log = logging.getLogger(__name__)

# Mail that is still unread after this long has been left.
WAITS_SECONDS = 30 * 86400

Ask = Callable[[Sequence[Message]], Sequence[Ranking]]


@dataclass(frozen=True)
class AutoFiled:
    moved: Sequence[Moved] = ()
    again: bool = False  # some mail is being read, and is to be looked at again


def file_new_mail(work: Workspace, ask: Ask, grace: float = 0) -> AutoFiled:
    """Right after a sync. grace: for how many seconds mail that has just been opened stays in view."""
    by_rules, by_the_model = file_by_rules(work), _file_what_is_sure(work, ask, grace)
    return AutoFiled([*by_rules, *by_the_model.moved], by_the_model.again)


def _file_what_is_sure(work: Workspace, ask: Ask, grace: float) -> AutoFiled:
    if work.account.auto_file == AutoFile.OFF:
        stand_down(work)
        return AutoFiled()
    with work.store() as store:
        now, before, last = store.now(), store.records.get(WaitingMail), store.events.last_id()
        is_first = before.last_event is None
        labels = Labels.read(store, work.account)
        # The first pass only notes where the events stand: what is in the inbox by now stays there.
        if is_first and not store.records.get(LastSync).was_whole:
            return AutoFiled()
        waiting = _waiting(store, before, labels.inboxes, now)
        check_the_promise(store, labels)
        moved: list[Moved] = []
        if has_just_claimed := is_unclaimed(store):
            stake_claim(work, store)
        if why_stopped(store, work.account, now):
            if (elsewhere := filed_elsewhere(store)) and (waiting or is_first):
                log.info("%s: %s", work.name, elsewhere)
            waiting = {}
        elif waiting and not has_just_claimed:
            with work.mover() as mover:
                moved = _Filer(work, store, mover, labels, waiting).file(ask, now, grace)
        store.records.put(WaitingMail(last, waiting))
        return AutoFiled(moved, any(opened or has_just_claimed for _, opened in waiting.values()))


def take_over(work: Workspace) -> None:
    """Starts again after it has stopped itself, and in place of any other machine."""
    with work.mover() as mover, work.store() as store, store.locked():
        resume(store)
        claim(store, mover, take_over=True)


def _waiting(store: AccountStore, before: WaitingMail, inboxes: frozenset[int], now: float) -> Waiting:
    """A message that anyone has moved is out, and so is one whose move a crash has left open."""
    if before.last_event is None:
        return {}
    waiting = before.waiting | {
        event.fingerprint: (event.at, None) for event in arrivals_after(store, before.last_event, inboxes)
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

    def __init__(self, work: Workspace, store: AccountStore, mover: Mover, labels: Labels, waiting: Waiting) -> None:
        self._work, self._store, self._mover, self._labels, self._waiting = work, store, mover, labels, waiting

    def file(self, ask: Ask, now: float, grace: float) -> list[Moved]:
        """The account is not locked while the model is asked, since building one takes that lock."""
        store, ready = self._store, self._ready(now, grace)
        messages = list(store.messages.read(ready))
        sure = {
            number: (message.envelope, best.folder)
            for number, message, ranking in zip(ready, messages, ask(messages) if ready else (), strict=True)
            for best in ranking.suggestions[:1]
            if best.sure and not message.envelope.is_digest
        }
        if not sure:
            return []
        with store.locked():
            return self._move(sure, now)

    def _move(self, sure: dict[int, tuple[Envelope, str]], now: float) -> list[Moved]:
        store, account, paths = self._store, self._work.account, {path for _, path in sure.values()}
        involved = self._labels.inboxes | {
            folder.id for folder in store.folders.present() if folder.folder.path in paths
        }
        unreadable = sync_from(self._mover, self._work, involved, mover=self._mover).problems
        if not files_here(store):
            return []
        readable = {folder.id: folder for folder in store.folders.present() if folder.folder.path not in unreadable}
        targets = {stored.folder.path: stored for stored in readable.values()}
        # The owner may have flagged or moved one while the model was being asked.
        places = {
            number: inbox for number, inbox in alone_in_an_inbox(store, self._labels, sure).items() if inbox in readable
        }
        stays = what_stays(self._mover, store, self._labels, places, None).reasons
        steps = [
            Step(number, sure[number][0], readable[inbox], key, targets[sure[number][1]])
            for number, inbox in places.items()
            for key in store.mirror.keys_of(number, inbox)
            if number not in stays
            and sure[number][1] in targets
            and not store.events.moves_of(sure[number][0].fingerprint)
        ]
        room = account.auto_file_limit - filed_today(store, account, now)
        return BatchRun(self._mover, store, self._work, Actor.AUTOMATIC).perform(steps[:room], open_batch(store))

    def _ready(self, now: float, grace: float) -> list[int]:
        fingerprints = {self._store.messages.number_of(fingerprint) or 0: fingerprint for fingerprint in self._waiting}
        places, ready = alone_in_an_inbox(self._store, self._labels, fingerprints), []
        unread = what_stays(self._mover, self._store, self._labels, places, None).unread
        for number, fingerprint in fingerprints.items():
            arrived, opened = self._waiting.pop(fingerprint)
            if number not in places:
                continue
            opened = None if number in unread else opened or now
            if self._work.account.auto_file == AutoFile.NEW or (opened and now - opened >= grace):
                ready.append(number)
            else:
                self._waiting[fingerprint] = (arrived, opened)
        return ready
