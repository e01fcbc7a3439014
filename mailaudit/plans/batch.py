"""Carrying out one batch: plan it, write it down, apply it, and check it against the mailbox."""

from collections import Counter, defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import FolderError, SourceError
from mailaudit.folders.folder import Key
from mailaudit.mail.message import Envelope
from mailaudit.plans.moved import Moved
from mailaudit.sources.base import Copies, Identity, Mover
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor, Change, Event, State
from mailaudit.store.folders import StoredFolder
from mailaudit.store.transfers import Transfer
from mailaudit.sync.run import sync_from
from mailaudit.sync.transfers import AT_ONCE

UNCONFIRMED = "the mailbox has not confirmed it; the next sync finds out, and `mailaudit history` shows it"


@dataclass(frozen=True, eq=False)
class Step:
    message: int
    envelope: Envelope
    source: StoredFolder
    key: Key
    target: StoredFolder
    copy_only: bool = False
    undoes: Event | None = None
    unseen: bool = False  # the owner has not looked at it, so its move is no evidence
    settled: bool = False  # it goes with its whole group: it teaches but proves nothing, and no more are offered
    rule: int | None = None  # the one that files it

    def as_planned(self) -> Moved:
        return Moved(self.envelope, self.source.folder.path, self.target.folder.path)


def broken_off(store: AccountStore, unreadable: Container[str]) -> dict[str, str]:
    """By fingerprint, why no other move may start: it would strand a copy that the broken one may have made."""
    folders, now_is = store.folders.ever(), store.folders.successors()
    return {
        transfer.event.fingerprint: f"an earlier move of it was broken off, and waits until {path} can be read"
        for transfer in store.transfers.open()
        for end in (transfer.event.source, transfer.event.target)
        if (path := folders[now_is[end or 0]].folder.path) in unreadable
    }


class BatchRun:
    """The caller holds the account's lock, and has just synced the folders of the steps."""

    def __init__(self, mover: Mover, store: AccountStore, work: Workspace, actor: Actor = Actor.MAILAUDIT) -> None:
        self._mover, self._store, self._work, self._actor = mover, store, work, actor
        self._events: dict[Step, int] = {}
        self._problems: dict[Step, str] = {}
        self._sent: Counter[tuple[int, int]] = Counter()  # by message and folder: copies gained, or lost

    def perform(self, steps: Sequence[Step], batch: int | None = None) -> list[Moved]:
        """batch: one that they join."""
        if not steps:
            return []
        batch = batch or self._store.events.new_batch()
        lost = {step: self._labels_lost(step) for step in steps if step.source.is_trash and self._mover.has_labels}
        moves = self._perform(steps, batch)
        labels = [
            Step(step.message, step.envelope, step.target, key, label, copy_only=True, undoes=removal)
            for step, moved in zip(steps, moves, strict=True)
            for key in (() if moved.problem else self._store.mirror.keys_of(step.message, step.target.id))
            for label, removal in lost.get(step, ())
        ]
        return moves + (self._perform(labels, batch) if labels else [])

    def _labels_lost(self, step: Step) -> list[tuple[StoredFolder, Event]]:
        """Gmail's trash takes every label off. Mail that is put back gets the others too."""
        store, folders = self._store, self._store.folders.ever()
        left = store.trashed.left(step.message)
        is_put_back = step.undoes or step.target.id in (*left, store.findings.suggestion_for(step.message))
        removals = {event.source: event for event in store.events.removals_of(step.envelope.fingerprint)}
        return [
            (folders[label], removals[label])
            for label in (left if is_put_back else ())
            if label != step.target.id and label in removals and folders[label].present
        ]

    def _perform(self, steps: Sequence[Step], batch: int) -> list[Moved]:
        alike, trouble = defaultdict(list), ""
        for step in steps:
            alike[step.source.id, step.target.id, step.copy_only].append(step)
        folders = {folder for source, target, _ in alike for folder in (source, target)}
        try:
            with self._work.progress("Moving", len(steps)) as advance:
                for group in alike.values():
                    for start in range(0, len(group), AT_ONCE):
                        chunk = group[start : start + AT_ONCE]
                        self._send(chunk, batch)
                        advance(len(chunk))
            if self._events:
                self._store.folders.distrust(folders)
                sync_from(self._mover, self._work, folders, mover=self._mover)
        except SourceError as error:
            if not self._events:
                raise
            trouble = str(error).rstrip(".")
        events = {event.id: event for event in self._store.events.with_ids(self._events.values())}
        return [self._outcome(step, events.get(self._events.get(step, 0)), trouble) for step in steps]

    def _send(self, steps: list[Step], batch: int) -> None:
        store, source, target = self._store, steps[0].source, steps[0].target.folder
        identities = {
            step.key: Identity(step.envelope.fingerprint, store.messages.hints_of(step.message)) for step in steps
        }
        originals, ready = Copies(source.folder, source.uidvalidity, identities), []
        try:
            obstacles = self._mover.plan(originals, target)
            self._problems |= {step: obstacles[step.key] for step in steps if step.key in obstacles}
            if ready := [step for step in steps if step.key not in obstacles]:
                with store.transaction():
                    self._events |= {step: store.transfers.begin(self._transfer(step, batch)) for step in ready}
                self._mover.apply(originals.only(step.key for step in ready), target, copy_only=steps[0].copy_only)
                with store.transaction():
                    store.transfers.answered(self._events[step] for step in ready)
        except FolderError as error:
            # A refused MOVE may be partly done (RFC 6851), so these are checked like the others.
            with store.transaction():
                for step in ready:
                    store.transfers.refused(self._events[step], str(error))
            self._problems |= {step: str(error) for step in steps if step not in self._problems}

    def _transfer(self, step: Step, batch: int) -> Transfer:
        here, there = ((step.message, folder.id) for folder in (step.source, step.target))
        in_source, in_target = (len(self._store.mirror.keys_of(*place)) + self._sent[place] for place in (here, there))
        detail: dict[str, object] = {"was_in_target": True} if in_target else {}
        detail |= {"unseen": True} if step.unseen else {}
        detail |= {"settled": True} if step.settled else {}
        detail |= {"rule": step.rule} if step.rule else {}
        detail |= {"copies": copies} if (copies := len(self._store.mirror.places(step.message))) > 1 else {}
        # A new UID is the highest, but file names have no order.
        if beside := [ascii(key) for key in self._store.mirror.keys_of(*there) if isinstance(key, bytes)]:
            detail["beside"] = beside
        self._sent[here] -= not step.copy_only
        self._sent[there] += 1
        # Undoing an undo is a move again.
        kind = Change.PUT_BACK if step.undoes and step.undoes.kind != Change.PUT_BACK else Change.MOVED
        event = Event(
            batch,
            self._store.now(),
            self._actor,
            kind,
            step.envelope.fingerprint,
            step.source.id,
            step.target.id,
            detail=detail,
            undoes=step.undoes.id if step.undoes else None,
            state=State.BEGUN,
        )
        return Transfer(
            event,
            step.source.uidvalidity,
            step.key,
            in_source,
            0 if self._mover.has_labels else in_target,
            step.copy_only,
        )

    def _outcome(self, step: Step, event: Event | None, trouble: str) -> Moved:
        planned = step.as_planned()
        if event is None:
            return replace(planned, problem=self._problems.get(step, trouble), cut_off=step not in self._problems)
        if event.state == State.BEGUN:
            cause = trouble or self._problems.get(step)
            return replace(planned, problem=f"{cause}. So {UNCONFIRMED}" if cause else UNCONFIRMED, unconfirmed=True)
        return (
            replace(planned, batch=event.batch) if event.in_force else replace(planned, problem=event.detail["problem"])
        )


def cannot_use(stored: StoredFolder, unreadable: dict[str, str]) -> str:
    path = stored.folder.path
    return (
        f"{path} is gone"
        if not stored.present
        else f"{path} cannot be read: {unreadable[path]}"
        if path in unreadable
        else ""
    )
