"""Taking a batch back, whoever made it."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from mailaudit.accounts.lookup import checked_id
from mailaudit.accounts.rulebook import describe, set_standing
from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import FolderError, UsageError
from mailaudit.findings.answer import Answer
from mailaudit.findings.keep import take_back
from mailaudit.folders.folder import Key
from mailaudit.mail.message import Envelope
from mailaudit.plans.batch import BatchRun, Step, broken_off, cannot_use
from mailaudit.plans.folder_moves import rename_back
from mailaudit.plans.history import as_moved, own_moves
from mailaudit.plans.moved import Moved
from mailaudit.plans.new_folders import create_folder
from mailaudit.plans.records import UnfinishedUndo
from mailaudit.plans.stored import name_of_call
from mailaudit.sources.base import Mover
from mailaudit.store.account import AccountStore
from mailaudit.store.events import ANSWERS, MOVES, RULINGS, Actor, Change, Event, State
from mailaudit.store.folders import StoredFolder
from mailaudit.sync.run import sync_from
from mailaudit.sync.trash import read_trash_again
from mailaudit.views.plain import counted
from mailaudit.views.row import in_account

log = logging.getLogger(__name__)

REGRET_SECONDS = 3600
_OF_MAIL = (*MOVES, Change.REMOVED)


@dataclass(frozen=True)
class Undone:
    moved: list[Moved] = field(default_factory=list)
    answers: list[Answer] = field(default_factory=list)
    has_folders: bool = False  # whether folders were taken back, whose mail is `moved`
    rules: list[str] = field(default_factory=list)  # what has become of each, as a sentence
    restored: bool = False  # whether the answers are in force again, and not taken back


def undo(work: Workspace, ids: Sequence[str] = (), batch: int | None = None, *, dry_run: bool = False) -> Undone:
    """The last move of each of these messages, or else a batch: by default the last moves made through mailaudit."""
    with work.store() as store:
        named = store.events.of_batch(batch) if batch and not ids else []
        if given := [event for event in named if event.kind in ANSWERS and event.in_force]:
            return Undone(answers=take_back(store, given, dry_run=dry_run), restored=given[0].kind == Change.FORGOT)
        if rulings := [event for event in named if event.kind in RULINGS]:
            return Undone(rules=_take_back_rules(store, rulings, dry_run=dry_run))
    with work.mover() as mover, work.store() as store, store.locked():
        unreadable = sync_from(mover, work, mover=mover).problems
        with_folders: list[Moved] = []
        if not ids and (folders := _folder_moves(store, batch)):
            with_folders = rename_back(mover, store, work, folders, dry_run=dry_run)
            # One `move` may have brought back both a folder and other mail.
            batch = folders[0].batch
            if not any(event.kind in MOVES and event.in_force for event in store.events.of_batch(batch)):
                return Undone(with_folders, has_folders=True)
        if batch and any(event.kind == Change.REMOVED and not event.target for event in store.events.of_batch(batch)):
            read_trash_again(store)
            unreadable = sync_from(mover, work, mover=mover).problems
        order, undoing = _order(ids, batch), _Undoing(mover, store, work, unreadable, dry_run)
        if begun := _cut_off(store, order):
            log.info("This undo was cut off before, so it goes on with the same mail, and does no more.")
            events = [event for event in store.events.with_ids(begun.work) if event.state != State.UNDONE]
            back = [event for event in store.events.of_batch(begun.batch) if event.in_force and not dry_run]
        else:
            events, back = _of_messages(store, ids) if ids else _of_batch(store, batch), []
        steps, refused = undoing.plan(events)
        if dry_run:
            return Undone(in_account(work.name, with_folders + [step.as_planned() for step in steps] + refused))
        number = begun.batch if begun else _begin(store, order, events) if steps else None
        moves = as_moved(store, back) + BatchRun(mover, store, work).perform(steps, number)
        if _unfinished(store, order) and not any(moved.unconfirmed or moved.cut_off for moved in moves):
            store.records.put(UnfinishedUndo())
        return Undone(in_account(work.name, with_folders + moves + refused))


def _take_back_rules(store: AccountStore, events: Sequence[Event], *, dry_run: bool) -> list[str]:
    with store.transaction():
        rules, paths, told = store.rules.ever(), store.folders.paths(), []
        batch = 0 if dry_run else store.events.new_batch()
        for event in (event for event in events if event.in_force):
            rule, restores = rules.get(event.detail["rule"]), event.kind in (Change.RULE_DROPPED, Change.FOLDER_OPENED)
            if rule and rule.dropped == restores:
                verbs = ("Would drop", "Would restore") if dry_run else ("Dropped", "Restored")
                told.append(f"{verbs[restores]} rule {rule.id}: {describe(rule, paths)}.")
                if not dry_run:
                    store.events.set_state(event.id, State.UNDONE)
                    set_standing(store, rule, restores, batch)
        if not told:
            raise UsageError(f"Batch {events[0].batch} is no longer in force. `mailaudit rules` lists what is.")
        return told


def _folder_moves(store: AccountStore, batch: int | None) -> list[Event]:
    """Those of the batch, or else those of the last `move`, if that brought folders back from the trash."""
    if batch:
        return [event for event in store.events.of_batch(batch) if event.moves_a_folder and event.in_force]
    own = [event for event in store.events.folder_moves() if event.actor == Actor.MAILAUDIT and not event.undoes]
    if not own or _cut_off(store, _order((), None)):
        return []
    is_recent = store.now() - own[-1].at < REGRET_SECONDS
    later = (move for move in own_moves(store, unconfirmed=True) if move.batch > own[-1].batch)
    if any(move.actor != Actor.AUTOMATIC or not is_recent for move in later):
        return []
    return [event for event in own if event.batch == own[-1].batch]


def _begin(store: AccountStore, order: str, events: Sequence[Event]) -> int:
    with store.transaction():
        begun = UnfinishedUndo(order, store.events.new_batch(), [event.id for event in events], store.now())
        store.records.put(begun)
    return begun.batch


def _unfinished(store: AccountStore, order: str) -> UnfinishedUndo | None:
    stored = store.records.get(UnfinishedUndo)
    return stored if stored.order == order else None


def _order(ids: Sequence[str], batch: int | None) -> str:
    return name_of_call("undo", sorted(ids), batch)


def _cut_off(store: AccountStore, order: str) -> UnfinishedUndo | None:
    """Unless the user has moved other mail since, which a bare undo then means."""
    if not (begun := _unfinished(store, order)):
        return None
    is_overtaken = any(event.batch > begun.batch and event.actor != Actor.AUTOMATIC for event in own_moves(store))
    return None if is_overtaken else begun


def account_to_undo(works: Sequence[Workspace], ids: Sequence[str], batch: int | None) -> Workspace | None:
    """The one with the latest such move; None if there is nothing at all to undo."""
    known, latest = [work for work in works if work.is_known()], {}
    for work in known:
        with work.store() as store:
            moves = [event for id_ in ids for event in store.events.moves_of(checked_id(id_))]
            if begun := _cut_off(store, _order(ids, batch)):
                latest[work.name] = (begun.at, work)
            elif (
                events := moves
                if ids
                else store.events.of_batch(batch)
                if batch
                else own_moves(store, unconfirmed=True) + _folder_moves(store, None)
            ):
                latest[work.name] = (max(event.at for event in events), work)
            elif not (ids or batch) and store.transfers.awaited():
                latest[work.name] = (0, work)
    if batch and not ids and len(latest) > 1:
        raise UsageError("Several accounts have that batch. Choose one with --account.")
    return (
        max(latest.values(), key=lambda candidate: candidate[0])[1]
        if latest
        else known[0]
        if known and (ids or batch)
        else None
    )


def _of_batch(store: AccountStore, batch: int | None) -> list[Event]:
    if batch is None:
        told = {transfer.event.id for transfer in store.transfers.open() if transfer.reported}
        moves = [event for event in own_moves(store, unconfirmed=True) if event.id not in told]
        # What mailaudit has filed by itself meanwhile is not what the user has just regretted.
        last = (
            [move for move in moves if move.actor != Actor.AUTOMATIC and store.now() - move.at < REGRET_SECONDS]
            or moves
        )[-1:]
        if not last:
            return []
        batch = last[0].batch
    events = store.events.of_batch(batch)
    if events and not any(event.kind in (*_OF_MAIL, *ANSWERS) or event.moves_a_folder for event in events):
        raise UsageError(f"Batch {batch} holds no move or answer, and mailaudit can undo nothing else.")
    if events and all(event.kind == Change.REMOVED and not event.target for event in events):
        raise UsageError(
            f"The mail of batch {batch} was not found in the trash or junk. "
            "mailaudit brings deleted mail back from there, and can undo nothing else."
        )
    if not (undoable := [event for event in events if event.kind in _OF_MAIL and event.state != State.UNDONE]):
        raise UsageError(f"There is no move in batch {batch} to undo. `mailaudit history` shows those that there are.")
    return undoable


def _of_messages(store: AccountStore, ids: Sequence[str]) -> list[Event]:
    chosen = []
    for id_ in map(checked_id, ids):
        moves = [event for event in store.events.moves_of(id_) if event.kind == Change.MOVED]
        if len({move.fingerprint for move in moves}) > 1:
            raise UsageError(f"Several messages have the id {id_}. Give all of the id.")
        if any(move.actor != Actor.OWNER and move.state != State.UNDONE for move in moves):
            moves = [move for move in moves if move.actor != Actor.OWNER]
        # Only ever its last move, so that the same call twice does nothing more.
        if not (last := [move for move in moves if move.batch == moves[-1].batch and move.state != State.UNDONE]):
            raise UsageError(f"There is no move of {id_} to undo. `mailaudit undo --list` shows those that there are.")
        chosen += last
    return list(dict.fromkeys(chosen))


class _Undoing:
    def __init__(
        self, mover: Mover, store: AccountStore, work: Workspace, unreadable: dict[str, str], dry_run: bool
    ) -> None:
        self._mover, self._store, self._work, self._unreadable, self._dry_run = mover, store, work, unreadable, dry_run
        self._folders, self._now_is = store.folders.ever(), store.folders.successors()
        self._remade: dict[int, StoredFolder | str] = {}  # or why it could not be
        self._broken_off = broken_off(store, unreadable)
        self._taken: set[tuple[int, Key]] = set()
        self._passed_over: list[Event] = []  # by the next bare undo

    def plan(self, events: list[Event]) -> tuple[list[Step], list[Moved]]:
        """The steps back, and the refusals."""
        if self._mover.has_labels:
            # Back in the trash, a message loses the other labels that it was given.
            rescues = [event for event in events if self._folders[event.source or 0].is_trash]
            rescued = {event.fingerprint for event in rescues}
            events = rescues + [event for event in events if event.fingerprint not in rescued]
        outcomes = [self._plan(event) for event in events]
        steps = [outcome for outcome in outcomes if isinstance(outcome, Step)]
        refused = [outcome for outcome in outcomes if isinstance(outcome, Moved)]
        if waiting := outcomes.count(None):
            log.info(
                "%s had not been moved when the move was broken off. If the server still does it, undo again.",
                counted(waiting, "message"),
            )
        if self._dry_run:
            return steps, refused
        with self._store.transaction():
            for event in self._passed_over:
                if event.state == State.BEGUN:
                    self._store.transfers.reported(event.id)
                else:
                    self._store.events.set_state(event.id, State.STUCK)
        return steps, refused

    def _plan(self, event: Event) -> Step | Moved | None:
        """The step back, or its refusal; None if the move has not happened."""
        store = self._store
        envelope, message = store.messages.named(event.fingerprint), store.messages.number_of(event.fingerprint) or 0
        if event.kind == Change.REMOVED:
            return self._plan_from_the_trash(event, envelope, message)
        old, now = (self._folders[self._now_is[folder or 0]] for folder in (event.source, event.target))
        refusal = partial(Moved, envelope, now.folder.path, old.folder.path)
        if problem := self._broken_off.get(event.fingerprint):
            return refusal(problem=problem)
        problem = cannot_use(now, self._unreadable)
        if event.state == State.BEGUN:
            self._passed_over.append(event)
            problem = problem or cannot_use(old, self._unreadable)
            return refusal(problem=problem) if problem else None
        if not (keys := [key for key in store.mirror.keys_of(message, now.id) if (now.id, key) not in self._taken]):
            self._passed_over.append(event)
            trash = [self._folders[folder].folder.path for folder, _ in store.trashed.places(message)]
            return refusal(problem=problem or f"it is no longer there{f', but in {trash[0]}' if trash else ''}")
        if isinstance(home := problem or self._home_of(event, now), str):
            return refusal(problem=home)
        key = next((key for key in keys if ascii(key) == event.detail.get("key")), keys[-1])
        self._taken.add((now.id, key))
        # A label that it had before the move must stay.
        copy_only = bool(event.detail.get("was_in_target")) and self._mover.has_labels
        return Step(message, envelope, now, key, home, copy_only, event)

    def _plan_from_the_trash(self, event: Event, envelope: Envelope, message: int) -> Step | Moved:
        store, old = self._store, self._folders[self._now_is[event.source or 0]]
        places = [place for place in store.trashed.places(message) if place not in self._taken]
        # A copy that a mishap names is the one that answers it.
        places.sort(key=lambda place: (place not in store.mirror.places(message), place[0] != event.target))
        trash = self._folders.get(places[0][0] if places else event.target or 0)
        refusal = partial(Moved, envelope, trash.folder.path if trash else "", old.folder.path)
        if problem := self._broken_off.get(event.fingerprint):
            return refusal(problem=problem)
        if store.mirror.keys_of(message, old.id):
            return refusal(problem="it is already there")
        if not (trash and places):
            return refusal(problem="it is no longer there" if trash else "it was not found in the trash or junk")
        if isinstance(home := self._home_of(event, trash), str):
            return refusal(problem=home)
        self._taken.add(places[0])
        if not self._dry_run:
            store.mirror.link(*places[0], message, None)
        return Step(message, envelope, trash, places[0][1], home, undoes=event)

    def _home_of(self, event: Event, now: StoredFolder) -> StoredFolder | str:
        """The folder to put it back in, or why there is none. One that was deleted or dissolved is made again."""
        source = self._folders[event.source or 0]
        old = self._folders[self._now_is[source.id]]
        dissolved_by_this = not source.present and event.at >= source.vanished and old.folder.name != source.folder.name
        if old.present and old.id != now.id and not dissolved_by_this:
            return cannot_use(old, self._unreadable) or old
        if source.id not in self._remade:
            self._remade[source.id] = self._make_again(source if old.present else old)
        return self._remade[source.id]

    def _make_again(self, gone: StoredFolder) -> StoredFolder | str:
        store, path = self._store, gone.folder.path
        if gone.present:
            return "its old folder is now this one"
        try:
            again = next((folder for folder in store.folders.present() if folder.folder.path == path), None)
            again = again or create_folder(self._mover, store, self._work, path, dry_run=self._dry_run)
        except (FolderError, UsageError) as error:
            return f"its old folder is gone, and cannot be made again: {error}"
        if not self._dry_run and again.id != gone.id:
            store.folders.succeed(gone.id, again.id, by_its_mail=False)
        return again
