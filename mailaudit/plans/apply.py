"""Carrying out a plan exactly as it was shown, as one batch. Given again, it finishes that work and does no more."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.lookup import id_of
from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import UsageError
from mailaudit.plans.batch import BatchRun, Step, broken_off, cannot_use
from mailaudit.plans.history import as_moved
from mailaudit.plans.moved import Moved
from mailaudit.plans.new_folders import target_named
from mailaudit.plans.plan import Entry, Plan, PlanKind, PlanState
from mailaudit.plans.stays import what_stays
from mailaudit.plans.stored import as_it_stands, completed, load_as_shown, moved_by, save
from mailaudit.sources.base import Mover
from mailaudit.store.account import AccountStore
from mailaudit.store.events import State
from mailaudit.store.folders import StoredFolder
from mailaudit.sync.doubles import doubles
from mailaudit.sync.exclusion import with_renamed_exclusions
from mailaudit.sync.run import sync_from
from mailaudit.sync.trash import read_in_full, trash_named

log = logging.getLogger(__name__)


class AppliedAlready(UsageError):
    def __init__(self, plan: Plan) -> None:
        super().__init__(f"Plan {plan.number} has been applied, as batch {plan.batch}. Nothing is left of it to move.")


def apply_plan(
    work: Workspace,
    number: int,
    only: Collection[str] | None = None,
    *,
    revision: int | None = None,
    dry_run: bool = False,
) -> list[Moved]:
    """only: the ids of the messages that are to go in place of the ticked ones. The rest of the plan then waits."""
    with work.mover() as mover, work.store() as store, store.locked():
        return PlanRun(mover, store, work, load_as_shown(store, number, revision), dry_run=dry_run).apply(only)


class PlanRun:
    """The caller holds the account's lock."""

    def __init__(self, mover: Mover, store: AccountStore, work: Workspace, plan: Plan, *, dry_run: bool) -> None:
        self._mover, self._store, self._work, self._plan, self._dry_run = mover, store, work, plan, dry_run
        self._unreadable: dict[str, str] = {}
        self._is_resumed = plan.state == PlanState.CUT_OFF

    def apply(self, only: Collection[str] | None = None, batch: int | None = None) -> list[Moved]:
        """batch: one that the moves join."""
        wanted = self._wanted(only)
        self._look(wanted)
        earlier, entries = self._done_and_left(wanted)
        if self._plan.batch and not (entries or self._is_resumed):
            raise AppliedAlready(self._plan)
        targets = self._targets(entries)
        entries = entries if self._dry_run else self._read_in_full(entries)
        # Nobody reads each message of a group, but one that is moved alone has been seen.
        steps, refused = self._steps(entries, targets, is_seen=only is not None and len(only) == 1)
        if self._dry_run:
            moves = [step.as_planned() for step in steps]
            self._plan = self._plan if self._plan.number or not steps else save(self._store, self._plan)
        else:
            moves = earlier + self._perform(steps, batch, is_whole=only is None)
        return [replace(moved, account=self._work.name, plan=self._plan.number or None) for moved in moves + refused]

    def _wanted(self, only: Collection[str] | None) -> list[Entry]:
        plan = self._plan = completed(self._store, self._plan)
        if only is not None:
            ids = set(only)
            return [entry for entry in plan.entries if entry.envelope.id in ids and not entry.stays]
        if self._is_resumed:
            log.info("This was cut off before, so it goes on with batch %d, and does no more.", plan.batch)
            return [entry for entry in plan.entries if entry.sent_in == plan.batch]
        # What is known to have left, or to stay, is no longer shown. A move answers for each message that it names.
        return (plan if plan.kind == PlanKind.MOVE else as_it_stands(self._store, self._work, plan)).ticked

    def _look(self, entries: Sequence[Entry]) -> None:
        """A move that was broken off is settled first, and its mail may be anywhere by now."""
        store, now_is = self._store, self._store.folders.successors()
        targets = {group.number: group.target for group in self._plan.groups}
        involved = {now_is[folder] for entry in entries for folder in (entry.source, targets[entry.proposal]) if folder}
        # The labels that Gmail's trash has taken off may be any.
        lost_labels = self._mover.has_labels and any(trash.id in involved for trash in store.folders.trash())
        only = None if store.transfers.open() or self._is_resumed or lost_labels else involved
        self._unreadable = sync_from(self._mover, self._work, only, mover=self._mover).problems

    def _done_and_left(self, entries: Sequence[Entry]) -> tuple[list[Moved], list[Entry]]:
        """What has come of the run that was cut off, and what no run has moved."""
        store, plan, moved = self._store, self._plan, moved_by(self._store, self._plan)
        left = [entry for entry in entries if entry.envelope.fingerprint not in moved]
        if not (self._is_resumed and plan.batch):
            return [], left
        events = (event for event in store.events.of_batch(plan.batch) if event.state != State.BEGUN)
        done = as_moved(store, (event for event in events if event.in_force))
        doubled = {double.fingerprint for double in doubles(store, store.now()) if double.at >= plan.made}
        done += (
            Moved(entry.envelope, entry.folder, entry.suggested or "", problem="it is in both folders by now")
            for entry in left
            if entry.envelope.fingerprint in doubled
        )
        return done, [entry for entry in left if entry.envelope.fingerprint not in doubled]

    def _targets(self, entries: Sequence[Entry]) -> dict[int, StoredFolder]:
        """By group. Every folder is made before any mail moves."""
        store, wanted, made = self._store, {entry.proposal for entry in entries}, {}
        groups = [group for group in completed(store, self._plan).groups if group.number in wanted and group.name]
        # A dot is what servers most often refuse, and a refusal should leave no other folders behind.
        for group in sorted(groups, key=lambda group: ("." not in group.name, group.name)):
            if not group.target:
                made[group.number] = self._trash_named(group.name) or target_named(
                    self._mover, store, self._work, group.name, create=self._plan.creates, dry_run=self._dry_run
                )
        folders, now_is = store.folders.ever(), store.folders.successors()
        return made | {group.number: folders[now_is[group.target]] for group in groups if group.target}

    def _trash_named(self, path: str) -> StoredFolder | None:
        """Only the owner names it: no job's plan leads there."""
        store, work = self._store, self._work
        if self._plan.kind != PlanKind.MOVE or self._plan.by_a_job or id_of(store, path):
            return None
        if not (trash := trash_named(self._mover, store, with_renamed_exclusions(store, work.account), path)):
            return None
        # What lies there already must not be taken for what is about to arrive.
        sync_from(self._mover, work, {trash.id}, mover=self._mover)
        return store.folders.ever()[trash.id]

    def _read_in_full(self, entries: list[Entry]) -> list[Entry]:
        """Of mail in the trash only the headers are stored. Whole, it has another number."""
        if not (numbers := read_in_full(self._mover, self._store, (entry.message for entry in entries))):
            return entries
        envelopes = dict(zip(numbers, self._store.messages.envelopes(numbers.values()), strict=True))

        def whole(entry: Entry) -> Entry:
            if entry.message not in numbers:
                return entry
            return replace(entry, message=numbers[entry.message], envelope=envelopes[entry.message])

        self._plan = self._plan.with_entries(whole)
        return list(map(whole, entries))

    def _steps(
        self, entries: Sequence[Entry], targets: dict[int, StoredFolder], *, is_seen: bool
    ) -> tuple[list[Step], list[Moved]]:
        store, plan = self._store, self._plan
        folders, now_is = store.folders.ever(), store.folders.successors()
        waits, spared, steps, refused = broken_off(store, self._unreadable), self._spared(entries), [], []
        how = {"unseen": plan.unseen and not is_seen, "settled": plan.settled}
        for entry in entries:
            source, target = folders[now_is[entry.source]] if entry.source else None, targets.get(entry.proposal)
            places = store.mirror.places(entry.message)
            holders = {folder for folder, _ in places}
            problem = waits.get(entry.envelope.fingerprint) or self._obstacle(source, target, holders)
            problem = problem or spared.get(entry.message, "")
            if source and target and not problem:
                steps += [
                    Step(entry.message, entry.envelope, source, key, target, False, None, **how)
                    for folder, key in places
                    if folder == source.id
                ]
            else:
                where = source.folder.path if source else ", ".join(sorted(folders[at].folder.path for at in holders))
                refused.append(Moved(entry.envelope, where, target.folder.path if target else "", problem=problem))
        return steps, refused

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

    def _spared(self, entries: Sequence[Entry]) -> dict[int, str]:
        """The owner may have flagged or kept a message since a job chose it."""
        store, now_is, paths = self._store, self._store.folders.successors(), self._store.folders.paths()
        places = {
            entry.message: now_is[entry.source]
            for entry in entries
            if self._plan.by_a_job and entry.source and paths[entry.source] not in self._unreadable
        }
        if not places:
            return {}
        return what_stays(self._mover, store, Labels.read(store, self._work.account), places, store.now()).reasons

    def _perform(self, steps: list[Step], batch: int | None, *, is_whole: bool) -> list[Moved]:
        store, plan, sent = self._store, self._plan, {step.message for step in steps}
        if not (steps or plan.number):
            return []
        if steps:
            with store.transaction():
                batch = (plan.batch if self._is_resumed else batch) or store.events.new_batch()
                plan = plan.with_entries(lambda e: replace(e, sent_in=batch) if e.message in sent else e)
                plan = save(store, replace(plan, state=PlanState.CUT_OFF, batch=batch))
        moves = BatchRun(self._mover, store, self._work).perform(steps, batch)
        # What the user has chosen waits for another try. A plan to sort is as good as the next, unless it was edited.
        has_failed = any(moved.problem for moved in moves) or bool(self._unreadable)
        waits = not is_whole or (has_failed and (plan.edited or plan.kind != PlanKind.SORT))
        is_cut_off = any(moved.unconfirmed or moved.cut_off for moved in moves)
        state = PlanState.CUT_OFF if is_cut_off else PlanState.WAITING if waits else PlanState.APPLIED
        self._plan = save(store, replace(plan, state=state))
        return moves
