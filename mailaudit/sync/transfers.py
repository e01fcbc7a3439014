"""Finding out what became of the moves that were sent to the mailbox, straight afterwards or after a crash.

A move is done only once the message is seen in its target and gone from its source. Until that or the opposite is
known, it stays open. An original is removed only if its copy has the same bytes; in doubt, both stay.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, replace
from functools import partial

from mailaudit.errors import FolderError
from mailaudit.findings.implied import take_as_answers
from mailaudit.folders.folder import Key
from mailaudit.sources.base import Copies, Identity, Mover
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Event, State
from mailaudit.store.folders import StoredFolder
from mailaudit.store.mirror import KEEP_DEPARTED_SECONDS
from mailaudit.store.transfers import Transfer
from mailaudit.sync.doubles import note_doubles

log = logging.getLogger(__name__)

AT_ONCE = 200
# A server may finish a command long after its client has gone, but not this long.
LATE_SECONDS = 86400
_UNPROVEN = "nothing proves that the message like it in {target} is its copy, so both stay"


@dataclass(frozen=True)
class _Arrived:
    transfer: Transfer
    message: int
    original: Key | None  # where it would be if it were still in the source
    copy: Key


def places_under_way(store: AccountStore) -> set[tuple[int | None, int]]:
    """(message, folder) at both ends of each open move. What comes and goes there is not the owner's doing."""
    now_is = store.folders.successors()
    return {
        (store.messages.number_of(transfer.event.fingerprint), now_is[folder])
        for transfer in store.transfers.open()
        for folder in (transfer.event.source, transfer.event.target)
        if folder
    }


def _original(transfer: Transfer, source: StoredFolder, originals: list[Key]) -> Key | None:
    """What has to go from the source, now that its copy has arrived."""
    if transfer.copy_only:
        return None
    same_keys = (source.id, source.uidvalidity) == (transfer.event.source, transfer.uidvalidity) and source.present
    if len(originals) >= transfer.in_source:
        return transfer.key if same_keys else originals[transfer.in_source - 1]
    # One that is not listed may be marked as deleted. If it is listed, a duplicate went in its place.
    return transfer.key if same_keys and transfer.key not in originals else None


class OpenTransfers:
    def __init__(self, store: AccountStore, mover: Callable[[], Mover | None], now: float) -> None:
        """mover: is asked only if one is needed, and gives None if the account takes no changes."""
        self._store, self._mover, self._now = store, mover, now
        self._folders, self._successors = store.folders.ever(), store.folders.successors()
        self._came_to: defaultdict[int, set[int]] = defaultdict(set)  # by message
        self._rivals: defaultdict[tuple[str, int], list[Transfer]] = defaultdict(list)  # by message and source
        self._ended: set[int] = set()
        self.done: list[Event] = []
        self.waiting: defaultdict[str, int] = defaultdict(int)  # how many wait for each folder

    def resolve(self, read: Container[int]) -> None:
        """read: the folders that the mirror has just been brought up to date with."""
        if not (transfers := self._store.transfers.open()):
            return
        for change in self._store.mirror.location_changes()[1]:
            if change.event is None:
                self._came_to[change.message].add(change.folder)
        arrived = defaultdict(list)
        with self._store.transaction():
            # The latest first: where a move was asked for twice, it is the second that counts.
            for transfer in reversed(transfers):
                source, target = self._ends_of(transfer.event)
                self._rivals[transfer.event.fingerprint, source.id].append(transfer)
                if arrival := self._sort_out(transfer, source, target, read):
                    arrived[source, target].append(arrival)
        for (source, target), group in arrived.items():
            for start in range(0, len(group), AT_ONCE):
                chunk = group[start : start + AT_ONCE]
                try:
                    self._complete(source, target, chunk)
                except FolderError as error:
                    log.warning("A move from %s cannot be checked just now: %s", source.folder.path, error)
                    self.waiting[source.folder.path] += len(chunk)
        checked = (
            transfer
            for transfer in transfers
            if not any(end.folder.path in self.waiting for end in self._ends_of(transfer.event))
        )
        note_doubles(self._store, checked, self._now)

    def _ends_of(self, event: Event) -> tuple[StoredFolder, StoredFolder]:
        source, target = (self._folders[self._successors[folder or 0]] for folder in (event.source, event.target))
        if not target.present:
            # An empty target leaves no other trace of a rename that also changed its mark.
            came_to = self._came_to[self._store.messages.number_of(event.fingerprint) or 0] - {source.id}
            target = next((self._folders[id_] for id_ in came_to if self._folders[id_].born >= target.vanished), target)
        return source, target

    def _sort_out(
        self, transfer: Transfer, source: StoredFolder, target: StoredFolder, read: Container[int]
    ) -> _Arrived | None:
        event, mirror, age = transfer.event, self._store.mirror, self._now - transfer.event.at
        message = self._store.messages.number_of(event.fingerprint)
        unread = [
            folder
            for folder in (target, source)
            if folder.id not in read and (folder.present or folder is target or age < LATE_SECONDS)
        ]
        if message and unread and age < KEEP_DEPARTED_SECONDS:
            self.waiting[unread[0].folder.path] += 1
            return None
        if not message or unread or source == target:
            self._fail(event, "its folder is gone")
            return None
        originals, copies = mirror.keys_of(message, source.id), mirror.keys_of(message, target.id)
        has_left = len(originals) < transfer.in_source
        if len(copies) > transfer.in_target:
            copies.sort(key=lambda key: ascii(key) not in event.detail.get("beside", ()))
            return _Arrived(transfer, message, _original(transfer, source, originals), copies[transfer.in_target])
        if target.is_unlabelled and has_left and not (transfer.refusal or self._came_to[message] - {source.id}):
            # Its label is off. With another one, it does not show in Gmail's archive.
            return _Arrived(transfer, message, None, 0)
        if transfer.refusal or age > LATE_SECONDS or (has_left and self._came_to[message] - {source.id}):
            self._fail(event, transfer.refusal or "it is no longer there")
        return None

    def _complete(self, source: StoredFolder, target: StoredFolder, arrived: list[_Arrived]) -> None:
        store, failed = self._store, dict[_Arrived, str]()
        doubtful = [
            arrival
            for arrival in arrived
            if arrival.original is not None and arrival.transfer.event.id not in self._ended
        ]
        if doubtful and (mover := self._mover()):
            failed = self._remove_originals(mover, source, target, doubtful)
        elif doubtful:
            there = store.mirror.keys(source.id)
            failed = {arrival: "another program has copied it" for arrival in doubtful if arrival.original in there}
        with store.transaction():
            made, namesakes = [], [folder for folder, now in self._successors.items() if now == target.id]
            for half_move in (arrival for arrival in arrived if arrival.transfer.event.id not in self._ended):
                if half_move in failed:
                    self._fail(half_move.transfer.event, failed[half_move])
                    continue
                store.mirror.unlink(source.id, [] if half_move.original is None else [half_move.original], self._now)
                store.mirror.account_for(half_move.message, source.id, target.id)
                if source.is_trash:
                    store.trashed.is_back(half_move.message, namesakes)
                made.append(self._succeed(half_move, source, target))
            take_as_answers(store, made)
        self.done += made

    def _remove_originals(
        self, mover: Mover, source: StoredFolder, target: StoredFolder, arrived: list[_Arrived]
    ) -> dict[_Arrived, str]:
        """Returns those whose originals stay, and why."""
        remaining = mover.check(self._originals(source, arrived))
        if not (halfway := [arrival for arrival in arrived if arrival.original in remaining]):
            return {}
        proven = self._proven(mover, source, target, halfway)
        unproven = dict.fromkeys(set(halfway) - set(proven), _UNPROVEN.format(target=target.folder.path))
        return unproven | (self._finish(mover, source, target, proven) if proven else {})

    def _proven(
        self, mover: Mover, source: StoredFolder, target: StoredFolder, halfway: list[_Arrived]
    ) -> list[_Arrived]:
        """A fingerprint is no proof: it covers neither attachments nor the end of a long text."""
        listed = self._store.mirror.keys(source.id)
        # A MOVE that was lost on its way leaves no copy, so one that turns up beside its original is the owner's.
        ours = [
            arrival
            for arrival in halfway
            if mover.copies_first or arrival.transfer.was_answered or arrival.original not in listed
        ]
        if not ours:
            return []
        copies = self._copies(target, ours)
        of_originals, of_copies = mover.checksums(self._originals(source, ours)), mover.checksums(copies)
        if len(mover.check(copies)) < len(copies.messages):
            raise FolderError(f"{target.folder.path} has changed meanwhile")
        return [
            arrival
            for arrival in ours
            if arrival.copy in of_copies and of_copies[arrival.copy] == of_originals.get(arrival.original or 0)
        ]

    def _finish(
        self, mover: Mover, source: StoredFolder, target: StoredFolder, halfway: list[_Arrived]
    ) -> dict[_Arrived, str]:
        """Returns those whose originals cannot be removed, and why. Their copies are taken back."""
        originals, copies = partial(self._originals, source), partial(self._copies, target)
        try:
            mover.finish(originals(halfway))
            why = f"the server does not let it leave {source.folder.path}"
        except FolderError as error:
            why = str(error)
        remaining = mover.check(originals(halfway))
        stuck = [arrival for arrival in halfway if arrival.original in remaining]
        # A label that it had before is not ours to take back.
        ours = [
            arrival
            for arrival in stuck
            if not (mover.has_labels and arrival.transfer.event.detail.get("was_in_target"))
        ]
        if not ours:
            return dict.fromkeys(stuck, why)
        try:
            mover.undo(originals(ours), copies(ours))
        except FolderError as error:
            log.warning("Copies in %s could not be taken back: %s", target.folder.path, error)
        surplus = mover.check(copies(ours))
        with self._store.transaction():
            for half_move in ours:
                self._store.mirror.link(source.id, half_move.original or 0, half_move.message, None)
                self._store.mirror.unlink(target.id, {half_move.copy} - surplus, self._now)
                self._store.mirror.account_for(half_move.message, source.id, None)
        return {
            arrival: f"{why}, and its copy stays in {target.folder.path}" if arrival.copy in surplus else why
            for arrival in stuck
        }

    def _originals(self, source: StoredFolder, arrived: list[_Arrived]) -> Copies:
        return self._identified(source, ((arrival.original, arrival) for arrival in arrived))

    def _copies(self, target: StoredFolder, arrived: list[_Arrived]) -> Copies:
        return self._identified(target, ((arrival.copy, arrival) for arrival in arrived))

    def _identified(self, stored: StoredFolder, keyed: Iterable[tuple[Key | None, _Arrived]]) -> Copies:
        messages = {
            key: Identity(arrival.transfer.event.fingerprint, self._store.messages.hints_of(arrival.message))
            for key, arrival in keyed
            if key is not None
        }
        return Copies(stored.folder, stored.uidvalidity, messages)

    def _succeed(self, arrival: _Arrived, source: StoredFolder, target: StoredFolder) -> Event:
        event = arrival.transfer.event
        event = replace(event, target=target.id, detail=event.detail | {"key": ascii(arrival.copy)}, state=State.DONE)
        self._store.transfers.end(event, State.DONE)
        if event.undoes:
            self._store.events.set_state(event.undoes, State.UNDONE)
        for rival in self._rivals[event.fingerprint, source.id]:
            # One message may gain several labels.
            if rival.copy_only and arrival.transfer.copy_only and rival.event.target != event.target:
                continue
            # A batch that was cut off goes on under its number.
            if rival.event.batch < event.batch or (rival.key == arrival.transfer.key and rival.event.id < event.id):
                self._fail(rival.event, "it was moved again")
        self._ended.add(event.id)
        return event

    def _fail(self, event: Event, problem: str) -> None:
        if event.id not in self._ended:
            self._store.transfers.end(replace(event, detail=event.detail | {"problem": problem}), State.FAILED)
            self._ended.add(event.id)
