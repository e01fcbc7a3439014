"""The user's changes to a plan. Either all are made, or none."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from mailaudit.accounts.lookup import checked_id
from mailaudit.accounts.workspace import Workspace
from mailaudit.config import caseless
from mailaudit.errors import UsageError
from mailaudit.plans.apply import AppliedAlready
from mailaudit.plans.new_folders import check_is_followed, checked_name
from mailaudit.plans.plan import Entry, Group, Plan, PlanKind, PlanState
from mailaudit.plans.stored import as_it_stands, completed, load, load_as_shown, save
from mailaudit.store.account import AccountStore
from mailaudit.sync.trash import new_folder


@dataclass(frozen=True)
class Edits:
    """Groups go by number, and messages by id."""

    rename: Mapping[int, str] = field(default_factory=dict)
    merge: Sequence[Sequence[int]] = ()  # each of these becomes one group, under the name of its first
    drop: Sequence[int] = ()
    only: Sequence[int] = ()
    untick: Sequence[str] = ()
    tick: Sequence[str] = ()
    restore: Sequence[int] = ()
    bar: float | Literal["sure"] | None = None
    right: Sequence[str] = ()  # these two are what a spot check has found
    wrong: Sequence[str] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())


def edit(work: Workspace, number: int, edits: Edits) -> Plan:
    """Returns it as it now stands."""
    with work.store() as store, store.transaction():
        plan = load(store, number)
        if plan.state == PlanState.CUT_OFF and store.is_locked():
            raise UsageError(f"Plan {number} is being applied. Edit it when that is done.")
        plan = replace(plan, edited=True, state=PlanState.WAITING)
        plan = _with_drops(plan, edits)
        if edits.bar:
            if plan.kind != PlanKind.SORT:
                raise UsageError("Only a plan to sort has a bar.")
            plan = plan.at_bar(None if edits.bar == "sure" else edits.bar)
        plan = _with_ticks(plan, dict.fromkeys(edits.tick, True) | dict.fromkeys(edits.untick, False))
        plan = _with_checks(plan, dict.fromkeys(edits.right, True) | dict.fromkeys(edits.wrong, False))
        if edits.rename or edits.merge:
            plan = _with_names(store, work, plan, edits)
        return as_it_stands(store, work, save(store, plan))


def narrow(
    work: Workspace,
    number: int,
    revision: int | None,
    bar: float | None,
    targets: Collection[str] | None,
    skip: Collection[str],
) -> Plan:
    """Before a plan is applied in part: from this bar on, only into these folders, and without these messages."""
    with work.store() as store:
        plan, skipped = load_as_shown(store, number, revision), set(skip)
    if plan.state == PlanState.APPLIED:
        raise AppliedAlready(plan)
    unwanted = [
        entry.envelope.id
        for entry in plan.entries
        if entry.envelope.id in skipped or (targets is not None and entry.suggested not in targets)
    ]
    return plan if plan.state == PlanState.CUT_OFF else edit(work, number, Edits(untick=unwanted, bar=bar))


def group_of(plan: Plan, number: int) -> Group:
    if found := next((group for group in plan.proposals if group.number == number), None):
        return found
    numbers = ", ".join(str(group.number) for group in plan.proposals)
    raise UsageError(f"There is no proposal {number}. {f'Choose from: {numbers}.' if numbers else 'None is left.'}")


def _with_drops(plan: Plan, edits: Edits) -> Plan:
    groups = tuple(replace(group, dropped=False) if group.number in edits.restore else group for group in plan.groups)
    plan, merged = replace(plan, groups=groups), [number for numbers in edits.merge for number in numbers]
    for number in (*edits.restore, *edits.rename, *merged, *edits.drop, *edits.only):
        group_of(plan, number)
    dropped = {group.number for group in groups if edits.only and group.number not in edits.only} | set(edits.drop)
    groups = tuple(replace(group, dropped=True) if group.number in dropped else group for group in groups)
    return replace(plan, groups=groups)


def _with_ticks(plan: Plan, ticks: Mapping[str, bool]) -> Plan:
    entries, wanted = {entry.envelope.id: entry for group in plan.groups for entry in group.entries}, {}
    for id_, ticked in ticks.items():
        entry = entries.get(start := checked_id(id_)) or _starting_with(plan, start)
        if ticked and (entry.stays or not entry.suggested):
            raise UsageError(f"{id_} cannot go with this plan: {entry.stays or 'no folder is suggested for it'}.")
        wanted[entry.message] = ticked

    def with_tick(entry: Entry) -> Entry:
        if (ticked := wanted.get(entry.message)) is None:
            return entry
        # A tick that is set back to what the bar gives goes with the bar again.
        is_set_back = entry.by_hand and ticked != entry.ticked and ticked == entry.reaches(plan.bar)
        return replace(entry, ticked=ticked, by_hand=not is_set_back)

    return plan.with_entries(with_tick)


def _with_checks(plan: Plan, checks: Mapping[str, bool]) -> Plan:
    found = {_starting_with(plan, checked_id(id_)).message: is_right for id_, is_right in checks.items()}

    def with_check(entry: Entry) -> Entry:
        if (is_right := found.get(entry.message)) is None:
            return entry
        return replace(
            entry, is_right=is_right, ticked=is_right and bool(entry.suggested) and not entry.stays, by_hand=True
        )

    return plan.with_entries(with_check) if found else plan


def _starting_with(plan: Plan, start: str) -> Entry:
    found = [entry for entry in plan.entries if entry.envelope.fingerprint.startswith(start)]
    if len(found) != 1:
        raise UsageError(f"{start} is not the id of one proposed message. Give all of an id that the proposal lists.")
    return found[0]


def _with_names(store: AccountStore, work: Workspace, plan: Plan, edits: Edits) -> Plan:
    before = {group.number: group.name for group in plan.proposals}
    names = before | {number: checked_name(name) for number, name in edits.rename.items()}
    for number in edits.rename:
        check_is_followed(store, work, new_folder(store, names[number]))
    for numbers in filter(None, edits.merge):
        joined = {names[number] for number in numbers}
        names |= {number: names[numbers[0]] for number, name in names.items() if name in joined}
    changed = {number: name for number, name in names.items() if name != before[number]}
    if not all(changed.values()):
        raise UsageError("The first of those that are merged gives them its folder, and it has none.")
    groups = tuple(
        replace(group, name=changed[group.number], target=None) if group.number in changed else group
        for group in plan.groups
    )
    plan = completed(store, replace(plan, groups=groups, creates=True))
    for group in plan.proposals:
        if any(entry.folder == group.name for entry in group.entries if group.number in changed):
            raise UsageError(f"Mail of proposal {group.number} is in {group.name} already. To leave it, drop it.")
    return replace(plan, groups=_one_for_each_name(plan.groups, {numbers[0] for numbers in edits.merge if numbers}))


def _one_for_each_name(groups: Sequence[Group], leaders: set[int]) -> tuple[Group, ...]:
    by_name: dict[str, Group] = {}
    for group in sorted((group for group in groups if not group.dropped), key=lambda g: g.number not in leaders):
        if (first := by_name.setdefault(caseless(group.name), group)) is not group:
            entries = sorted((*first.entries, *group.entries), key=lambda entry: -(entry.envelope.sent or 0))
            by_name[caseless(group.name)] = replace(first, entries=tuple(entries), why="You merged these.")
    kept = [*by_name.values(), *(group for group in groups if group.dropped)]
    return tuple(sorted(kept, key=lambda group: group.number))
