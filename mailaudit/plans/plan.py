"""A plan: groups of messages, each with a target and a reason. Sorting, organising, merging and moving all make one."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from heapq import nsmallest
from statistics import fmean
from typing import Annotated

from pydantic import PlainSerializer, computed_field

from mailaudit.mail.subjects import bare_subject
from mailaudit.model.suggestion import GUESS_BELOW
from mailaudit.plans.estimate import Estimate, estimate
from mailaudit.views.row import AboutMail, Hidden, InAccount, Mail, Row, TextOrNull, Time, described

EXAMPLES, SPOT_CHECKED = 3, 10
BARS = (0.9, 0.8, 0.7, 0.6, 0.5)


class PlanKind(StrEnum):
    SORT = "sort"
    ORGANISE = "organise"
    SPLIT = "split"
    MERGE = "merge"
    MOVE = "move"
    GATHER = "gather"


class PlanState(StrEnum):
    WAITING = "waiting"
    CUT_OFF = "cut_off"  # it is being applied, or that was broken off
    APPLIED = "applied"


class Band(StrEnum):
    SURE = "sure"
    LIKELY = "likely"
    NO_IDEA = "no_idea"


@dataclass(frozen=True)
class Entry(AboutMail, InAccount):
    """One message of a plan. A new field with a default is stored and sent without more ado."""

    message: Hidden[int]
    source: Hidden[int | None]  # a folder's id; None if it is in several, and the user has named none
    ticked: Annotated[bool, described("Whether it is to move")] = True
    confidence: float = 0.0
    sure: Annotated[bool, described("As for a suggestion: at most 1 in 50 of these is expected to be wrong")] = False
    stays: Annotated[TextOrNull, described("Why it is not moved at any bar")] = ""
    unread: Annotated[bool, described("When the plan was made")] = False
    by_hand: Hidden[bool] = False  # the user has set its tick, so no bar changes that
    is_right: Annotated[bool | None, described("What a spot check said of it, if it saw it")] = None
    sent_in: Hidden[int | None] = None  # the batch that last tried to move it
    # These follow from its plan.
    plan: int = 0
    proposal: Annotated[int, described("The number of its group")] = 0
    folder: Annotated[str, described("Where it is")] = ""
    suggested: Annotated[str | None, described("Where it would go")] = None

    @computed_field
    @property
    def band(self) -> Band:
        return Band.SURE if self.sure else Band.LIKELY if self.reaches(GUESS_BELOW) else Band.NO_IDEA

    def reaches(self, bar: float | None) -> bool:
        """None: whether it is sure."""
        return self.sure if bar is None else not self.stays and self.confidence >= bar


@dataclass(frozen=True)
class Group(Row):
    """The messages that are to go to one folder."""

    number: Annotated[int, described("Stays the same through edits")]
    name: Annotated[str, described("A path, with / between levels; empty for mail that has nowhere to go")]
    entries: Hidden[tuple[Entry, ...]]
    target: Hidden[int | None] = None  # the folder's id, once there is one
    why: str = ""
    dropped: Hidden[bool] = False
    exists: bool = False

    @property
    def ticked(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.ticked and not self.dropped]

    @computed_field(description="How many messages would move")
    @property
    def count(self) -> int:
        return len(self.ticked)

    @computed_field(description="How many of those were unread when the plan was made")
    @property
    def unread(self) -> int:
        return sum(entry.unread for entry in self.ticked)

    @computed_field
    @property
    def unticked(self) -> int:
        return len(self.entries) - self.count

    @computed_field(description="Of different subjects, from all through the group")
    @property
    def examples(self) -> list[Mail]:
        mail = list({bare_subject(entry.envelope.subject): entry.envelope for entry in self.ticked}.values())
        mail = [envelope for envelope in mail if bare_subject(envelope.subject)] or mail
        count = min(EXAMPLES, len(mail))
        return [mail[(2 * at + 1) * len(mail) // (2 * count)] for at in range(count)]


@dataclass(frozen=True)
class TargetCount(Row):
    folder: str
    sure: int
    likely: int


@dataclass(frozen=True)
class OriginCount(Row):
    folder: str
    stays: Annotated[TextOrNull, described("Why these are not moved")]
    messages: int


@dataclass(frozen=True)
class BarCount(Row):
    bar: Annotated[float | None, described("The least confidence; null for the sure ones")]
    messages: int
    unread: int
    wrong: Annotated[float | None, described("The share of them that is expected to be wrong")]


@dataclass(frozen=True)
class Plan(InAccount):
    kind: PlanKind
    made: Time
    groups: Hidden[tuple[Group, ...]]
    sources: Hidden[tuple[int, ...]] = ()  # the ids of `folders`
    messages: Annotated[int, described("How many were looked at")] = 0
    obstacle: Annotated[str, described("Why nothing could be suggested, if so")] = ""
    bar: Annotated[float | None, described("The confidence from which sorted mail is ticked; null for sure")] = None
    edited: bool = False
    revision: Annotated[int, described("Rises whenever it is edited or applied")] = 0
    state: PlanState = PlanState.WAITING
    batch: Annotated[int | None, described("Of the last time that it was applied")] = None
    call: Hidden[str] = ""  # names the command that made it, which goes on with it if it was cut off
    creates: Hidden[bool] = False  # whether folders that are missing are made
    unseen: Hidden[bool] = False  # these two as in Step
    settled: Hidden[bool] = False
    by_a_job: Hidden[bool] = False  # mailaudit has chosen the mail, so what the owner says is to stay, stays
    number: Annotated[int, PlainSerializer(str, return_type=str), described("Its number, as text", "plan")] = 0
    folders: Annotated[tuple[str, ...], described("Those whose mail was looked at")] = ()

    @property
    def entries(self) -> Iterator[Entry]:
        return (entry for group in self.proposals for entry in group.entries)

    @property
    def ticked(self) -> list[Entry]:
        return [entry for group in self.groups for entry in group.ticked]

    @computed_field(description="Its groups, without those that were dropped")
    @property
    def proposals(self) -> list[Group]:
        return [group for group in self.groups if not group.dropped]

    @computed_field(description="The first of `folders`")
    @property
    def folder(self) -> str:
        return "".join(self.folders[:1])

    @computed_field
    @property
    def split(self) -> bool:
        return self.kind == PlanKind.SPLIT

    @computed_field(description="How many of those that would move are unread")
    @property
    def unread(self) -> int:
        return sum(entry.unread for entry in self.ticked)

    @computed_field(description="How many messages of a plan to sort have no likely folder")
    @property
    def no_idea(self) -> int:
        return sum(entry.band == Band.NO_IDEA for entry in self.entries) if self.kind == PlanKind.SORT else 0

    @computed_field(description="Of a plan to sort: the folder that would take most first")
    @property
    def targets(self) -> list[TargetCount]:
        bands = {group.name: Counter(entry.band for entry in group.entries) for group in self.proposals}
        counts = [TargetCount(name, count[Band.SURE], count[Band.LIKELY]) for name, count in sorted(bands.items())]
        return sorted((count for count in counts if count.sure or count.likely), key=lambda c: (-c.sure, -c.likely))

    @computed_field(description="Of a plan to gather: where its mail lies, what would move first")
    @property
    def origins(self) -> list[OriginCount]:
        entries = (entry for entry in self.entries if entry.ticked or entry.stays)
        counts = Counter((entry.folder, entry.stays) for entry in (entries if self.kind == PlanKind.GATHER else ()))
        return sorted((OriginCount(*key, count) for key, count in counts.most_common()), key=lambda c: bool(c.stays))

    @computed_field(description="Of a plan to sort: what each bar would move")
    @property
    def bars(self) -> list[BarCount]:
        bars = [None, *sorted({*BARS, self.bar or BARS[0]}, reverse=True)] if self.kind == PlanKind.SORT else []
        return list(map(self._count_at, bars))

    @computed_field(description="Of a plan to sort: how many of the messages that would move are wrong")
    @property
    def wrong(self) -> Estimate | None:
        if self.kind != PlanKind.SORT or not (ticked := self.ticked):
            return None
        checks = ((entry.confidence, entry.is_right) for entry in self.entries if entry.is_right is not None)
        return estimate((entry.confidence for entry in ticked if entry.is_right is None), checks)

    @computed_field(description="Of a plan to sort: the next few to check, drawn at random from those that would move")
    @property
    def spot_check(self) -> list[Entry]:
        unchecked = (entry for entry in self.ticked if entry.is_right is None and self.kind == PlanKind.SORT)
        return nsmallest(SPOT_CHECKED, unchecked, key=lambda entry: entry.envelope.fingerprint)

    def _count_at(self, bar: float | None) -> BarCount:
        chosen = [entry for entry in self.entries if (entry.ticked if entry.by_hand else entry.reaches(bar))]
        wrong = fmean(1 - entry.confidence for entry in chosen) if chosen else None
        return BarCount(bar, len(chosen), sum(entry.unread for entry in chosen), wrong)

    def with_entries(self, change: Callable[[Entry], Entry | None]) -> "Plan":
        """None leaves a message out, and a group goes with its last."""
        groups = (replace(group, entries=tuple(filter(None, map(change, group.entries)))) for group in self.groups)
        return replace(self, groups=tuple(group for group in groups if group.entries))

    def at_bar(self, bar: float | None) -> "Plan":
        plan = self.with_entries(lambda entry: entry if entry.by_hand else replace(entry, ticked=entry.reaches(bar)))
        return replace(plan, bar=bar)

    def surest_first(self) -> list[Entry]:
        return sorted(self.entries, key=lambda entry: (not entry.sure, -entry.confidence))
