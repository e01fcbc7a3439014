"""Moves that the user asks for."""

import logging
import time
from collections.abc import Container, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from mailaudit.domain import Envelope, Moved
from mailaudit.errors import UsageError
from mailaudit.jobs.answers.lookup import folder_named, origin_of
from mailaudit.jobs.labels import Labels
from mailaudit.jobs.moves.batch import BatchRun, Step, broken_off
from mailaudit.jobs.moves.history import as_moved
from mailaudit.jobs.moves.stays import what_stays
from mailaudit.jobs.moves.unfinished import RESUMED_SECONDS, Unfinished, begin, end, unfinished
from mailaudit.jobs.sync.bins import read_in_full
from mailaudit.jobs.sync.doubles import doubles
from mailaudit.jobs.sync.exclusion import with_renamed_exclusions
from mailaudit.jobs.sync.run import is_fetched, sync_from
from mailaudit.jobs.workspace import Workspace
from mailaudit.sources.base import Mover
from mailaudit.store.account import AccountStore
from mailaudit.store.events import State
from mailaudit.store.folders import StoredFolder
from mailaudit.text.folder_uses import as_it_would_be

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Wish:
    """Folders go by id, since the sync before the move may find them renamed."""

    message: int
    source: int | None = None  # where the user saw it; by default where it was reported, or last seen
    target: int | None = None  # by default where the user was told that it belongs
    unseen: bool = False  # as in Step
    settled: bool = False  # as in Step
    by_a_job: bool = False  # as in Step


def move(
    work: Workspace,
    wishes: Sequence[Wish],
    to: str | None = None,
    *,
    source: str | None = None,
    create: bool = False,
    dry_run: bool = False,
    batch: int | None = None,
    order: str = "",
) -> list[Moved]:
    """One batch, by default a new one. to and source are paths, and hold for every wish.

    A message that has left its source stays. order: names the call. If the same one was cut off, only its rest is done.
    """
    with work.mover() as mover, work.store() as store, store.locked():
        done: list[Moved] = []
        if begun := unfinished(store, order, RESUMED_SECONDS):
            log.info("This command was cut off before, so it goes on with batch %d, and does no more.", begun.batch)
            sync_from(mover, work, mover=mover)
            (done, wishes), batch, to, source = _rest_of(store, begun), begun.batch, None, None
        steps, refused = _plan(mover, store, work, wishes, to, source, create=create, dry_run=dry_run)
        if dry_run:
            return [step.as_planned() for step in steps] + refused
        if order and steps and not begun:
            batch = begin(store, order, list(dict.fromkeys(map(_noted, steps))))
        moves = done + BatchRun(mover, store, work).perform(steps, batch) + refused
        end(store, order, moves)
        return moves


def _plan(
    mover: Mover,
    store: AccountStore,
    work: Workspace,
    wishes: Sequence[Wish],
    to: str | None,
    source: str | None,
    *,
    create: bool,
    dry_run: bool,
) -> tuple[list[Step], list[Moved]]:
    if not wishes:
        return [], []
    named_source = id_of(store, source) or next(
        (one.id for one in store.folders.bins() if one.folder.path == source), None
    )
    wishes = _completed(store, wishes, named_source, id_of(store, to), has_target=bool(to))
    envelopes = store.messages.envelopes(wish.message for wish in wishes)
    if not to and not any(wish.target for wish in wishes):
        raise UsageError(f"No folder is suggested for {envelopes[0].id}. Name one with --to.")
    now_is = store.folders.successors()
    involved = {now_is[folder] for wish in wishes for folder in (wish.source, wish.target) if folder}
    # A move that was broken off is settled first, and its mail may be anywhere by now.
    unreadable = sync_from(mover, work, None if store.transfers.open() else involved, mover=mover).problems
    origin = folder_named(store, source).id if source and not named_source else None
    named = target_named(mover, store, work, to, create=create, dry_run=dry_run) if to else None
    if not dry_run and (numbers := read_in_full(mover, store, (wish.message for wish in wishes))):
        whole = dict(zip(numbers, store.messages.envelopes(numbers.values()), strict=True))
        envelopes = [whole.get(wish.message, one) for wish, one in zip(wishes, envelopes, strict=True)]
        wishes = [replace(wish, message=numbers.get(wish.message, wish.message)) for wish in wishes]
    planner = _Planner(store, unreadable, _spared(mover, store, work, wishes, unreadable))
    for wish, envelope in zip(wishes, envelopes, strict=True):
        planner.add(wish, envelope, origin or wish.source, named or planner.folder(wish.target))
    return planner.steps, planner.refused


def _spared(
    mover: Mover, store: AccountStore, work: Workspace, wishes: Sequence[Wish], unreadable: Container[str]
) -> dict[int, str]:
    """The owner may have flagged or kept a message since a job chose it."""
    now_is, paths = store.folders.successors(), store.folders.paths()
    places = {
        wish.message: now_is[wish.source]
        for wish in wishes
        if wish.by_a_job and wish.source and paths[wish.source] not in unreadable
    }
    return what_stays(mover, store, Labels.read(store, work.account), places, time.time()).reasons if places else {}


def _noted(step: Step) -> tuple[str, int, int, bool, bool, bool]:
    return step.envelope.fingerprint, step.source.id, step.target.id, step.unseen, step.settled, step.by_a_job


def _rest_of(store: AccountStore, begun: Unfinished) -> tuple[list[Moved], list[Wish]]:
    """What has come of it, and what is still to do."""
    ended = [event for event in store.events.of_batch(begun.batch) if event.state != State.BEGUN]
    done, rest = [moved for _, moved in as_moved(store, (event for event in ended if event.in_force))], []
    moved, paths = {event.fingerprint for event in ended}, store.folders.paths()
    doubled = {double.fingerprint for double in doubles(store, time.time()) if double.at >= begun.at}
    for fingerprint, source, target, *how in begun.work:
        if fingerprint in doubled - moved:
            envelope = store.messages.named(fingerprint)
            done.append(Moved(envelope, paths[source], paths[target], problem="it is in both folders by now"))
        elif fingerprint not in moved and (message := store.messages.number_of(fingerprint)):
            rest.append(Wish(message, source, target, *how))
    return done, rest


def id_of(store: AccountStore, path: str | None) -> int | None:
    with suppress(UsageError):
        return folder_named(store, path).id if path else None
    return None


def _completed(
    store: AccountStore, wishes: Iterable[Wish], source: int | None, to: int | None, *, has_target: bool
) -> list[Wish]:
    """From what was known before this command looked at the mailbox."""
    now_is, reported = store.folders.successors(), {one.message: one.folder for one in store.findings.open()}
    completed = []
    for wish in wishes:
        origin, target = source or wish.source, to or wish.target
        if not (has_target or target) and (offers := store.findings.offered(wish.message)):
            holders = store.mirror.folders_holding([wish.message])
            told_in, target = next((offer for offer in offers if now_is[offer[0]] in holders), offers[0])
            origin = origin or told_in
        origin = origin or reported.get(wish.message) or origin_of(store, wish.message, target)
        completed.append(replace(wish, source=origin, target=target))
    return completed


class _Planner:
    def __init__(self, store: AccountStore, unreadable: dict[str, str], spared: dict[int, str]) -> None:
        self._spared = spared
        self._mirror, self._unreadable, self._broken_off = store.mirror, unreadable, broken_off(store, unreadable)
        self._folders, self._now_is = store.folders.ever(), store.folders.successors()
        self.steps: list[Step] = []
        self.refused: list[Moved] = []

    def folder(self, id_: int | None) -> StoredFolder | None:
        return self._folders[self._now_is[id_]] if id_ else None

    def add(self, wish: Wish, envelope: Envelope, source_id: int | None, target: StoredFolder | None) -> None:
        source, places = self.folder(source_id), self._mirror.places(wish.message)
        holders = {folder for folder, _ in places}
        problem = self._broken_off.get(envelope.fingerprint) or self._obstacle(source, target, holders)
        problem = problem or self._spared.get(wish.message, "")
        if source and target and not problem:
            step = partial(Step, unseen=wish.unseen, settled=wish.settled, by_a_job=wish.by_a_job)
            self.steps += [step(wish.message, envelope, source, key, target) for at, key in places if at == source.id]
        else:
            where = source.folder.path if source else ", ".join(sorted(self._folders[at].folder.path for at in holders))
            self.refused.append(Moved(envelope, where, target.folder.path if target else "", problem=problem))

    def _obstacle(self, source: StoredFolder | None, target: StoredFolder | None, holders: set[int]) -> str:
        if target is None:
            return "no folder is suggested; name one with --to"
        if holders == {target.id} or (source and source.id == target.id and target.id in holders):
            return "it is already there"
        if source is None and len(holders) > 1:
            return "it is in several folders; say which with --from"
        if source is None or source.id not in holders:
            return "it is no longer there"
        return cannot_use(source, self._unreadable) or cannot_use(target, self._unreadable)


def cannot_use(stored: StoredFolder, unreadable: dict[str, str]) -> str:
    path = stored.folder.path
    return (
        f"{path} is gone"
        if not stored.present
        else f"{path} cannot be read: {unreadable[path]}"
        if path in unreadable
        else ""
    )


def target_named(
    mover: Mover, store: AccountStore, work: Workspace, path: str, *, create: bool, dry_run: bool
) -> StoredFolder:
    try:
        return folder_named(store, path)
    except UsageError:
        if not create:
            raise
    return create_folder(mover, store, work, path.strip("/ "), dry_run=dry_run)


def create_folder(mover: Mover, store: AccountStore, work: Workspace, path: str, *, dry_run: bool) -> StoredFolder:
    if not is_fetched(new := as_it_would_be(path, mover.folders()), with_renamed_exclusions(store, work.account)):
        raise UsageError(f"mailaudit does not follow {path!r}, so it could not undo a move there. Choose another name.")
    if dry_run:
        return StoredFolder(0, new)
    path = mover.create(path) or path
    store.notes.put("folder made", path)
    sync_from(mover, work, mover=mover)
    return folder_named(store, path)


def announce(store: AccountStore, moves: Iterable[tuple[str, str]]) -> int:
    """(Message-ID, target): the mail client is about to make these for the add-on. Returns their batch.

    Only those that a sync then sees are recorded.
    """
    with store.transaction():
        batch = store.events.new_batch()
        for message_id, target in moves:
            store.transfers.announce(target, message_id, batch, time.time())
    return batch
