"""The user's changes to an outline. Either all are made, or none."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from mailaudit.config import caseless
from mailaudit.domain import Member, Outline, ProposedFolder
from mailaudit.errors import UsageError
from mailaudit.jobs.answers.lookup import checked_id
from mailaudit.jobs.moves.unfinished import end, order_of
from mailaudit.jobs.organise.kept import keep, named, with_id
from mailaudit.jobs.sync.bins import new_folder
from mailaudit.jobs.sync.exclusion import with_renamed_exclusions
from mailaudit.jobs.sync.run import is_fetched
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore

LONGEST_PATH = 200


@dataclass(frozen=True)
class Edits:
    """Proposals go by number, and messages by id."""

    rename: Mapping[int, str] = field(default_factory=dict)
    merge: Sequence[Sequence[int]] = ()  # each group becomes one, under the name of its first
    drop: Sequence[int] = ()
    only: Sequence[int] = ()
    untick: Sequence[str] = ()
    tick: Sequence[str] = ()

    def __bool__(self) -> bool:
        return any(vars(self).values())


def edit(work: Workspace, plan: str, edits: Edits) -> Outline:
    with work.store() as store, store.locked():
        outline = with_id(store, plan)
        for number in (*edits.rename, *(one for group in edits.merge for one in group), *edits.drop, *edits.only):
            proposal_of(outline, number)
        ticks, present = _ticks(store, outline, edits), [one.folder.path for one in store.folders.present()]
        names = {one.number: one.name for one in outline.proposals}
        names |= {number: _checked(name, store, work) for number, name in edits.rename.items()}
        for group in edits.merge:
            joined = {names[number] for number in group}
            names |= {number: names[group[0]] for number, name in names.items() if name in joined}
        wanted = [
            named(replace(one, members=_ticked(one, ticks)), names[one.number], present)
            for one in outline.proposals
            if one.number not in edits.drop and one.number in (edits.only or names)
        ]
        for one in wanted:
            if any(member.folder == one.name for member in one.members):
                raise UsageError(f"Mail of proposal {one.number} is in {one.name} already. To leave it, drop it.")
        leaders = {group[0] for group in edits.merge if group}
        keep(store, outline := replace(outline, proposals=_one_for_each_name(wanted, leaders), is_edited=True))
        end(store, order_of(plan))
    return outline


def proposal_of(outline: Outline, number: int) -> ProposedFolder:
    if found := next((one for one in outline.proposals if one.number == number), None):
        return found
    numbers = ", ".join(str(one.number) for one in outline.proposals)
    raise UsageError(f"There is no proposal {number}. {f'Choose from: {numbers}.' if numbers else 'None is left.'}")


def _checked(name: str, store: AccountStore, work: Workspace) -> str:
    levels = [level.strip() for level in unicodedata.normalize("NFC", name).strip("/ ").split("/")]
    if not (all(levels) and name.isprintable() and len(name) <= LONGEST_PATH):
        raise UsageError(f"A folder's name takes 1 to {LONGEST_PATH} printable characters, with / between levels.")
    if not is_fetched(new_folder(store, path := "/".join(levels)), with_renamed_exclusions(store, work.account)):
        raise UsageError(f"mailaudit does not follow {path!r}, so it could not undo a move there. Choose another name.")
    return path


def _ticks(store: AccountStore, outline: Outline, edits: Edits) -> dict[str, bool]:
    """By fingerprint."""
    ticks, members = {}, {member.envelope.fingerprint for one in outline.proposals for member in one.members}
    for id_, ticked in (dict.fromkeys(edits.tick, True) | dict.fromkeys(edits.untick, False)).items():
        found = store.messages.envelopes(store.messages.starting_with(checked_id(id_)))
        if len(found) != 1 or found[0].fingerprint not in members:
            raise UsageError(f"{id_} is not the id of one proposed message. Give all of an id that the proposal lists.")
        ticks[found[0].fingerprint] = ticked
    return ticks


def _ticked(proposal: ProposedFolder, ticks: Mapping[str, bool]) -> tuple[Member, ...]:
    return tuple(replace(one, ticked=ticks.get(one.envelope.fingerprint, one.ticked)) for one in proposal.members)


def _one_for_each_name(proposals: list[ProposedFolder], leaders: set[int]) -> tuple[ProposedFolder, ...]:
    by_name: dict[str, ProposedFolder] = {}
    for one in sorted(proposals, key=lambda one: one.number not in leaders):
        if (first := by_name.setdefault(caseless(one.name), one)) is not one:
            members = sorted((*first.members, *one.members), key=lambda member: -(member.envelope.sent or 0))
            by_name[caseless(one.name)] = replace(first, members=tuple(members), why="You merged these.")
    return tuple(sorted(by_name.values(), key=lambda one: one.number))
