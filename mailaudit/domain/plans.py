"""Plans to sort or organise a heap, and filing by itself."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import fmean

from mailaudit.domain.mail import Envelope
from mailaudit.domain.suggestions import GUESS_BELOW

# What mailaudit filed by itself teaches once the owner has had this long to object. It never proves anything.
UNCONFIRMED_SECONDS = 14 * 86400


class Band(StrEnum):
    SURE = "sure"
    LIKELY = "likely"
    NO_IDEA = "no_idea"


class AutoFile(StrEnum):
    OFF = "off"
    READ = "read"
    NEW = "new"


@dataclass(frozen=True, slots=True)
class Sorting:
    """Where one message of a heap belongs."""

    envelope: Envelope
    suggested: str | None = None
    confidence: float = 0.0
    sure: bool = False
    stays: str = ""  # why it is not moved at any bar
    unread: bool = False

    @property
    def band(self) -> Band:
        return Band.SURE if self.sure else Band.LIKELY if self.reaches(GUESS_BELOW) else Band.NO_IDEA

    def reaches(self, bar: float | None) -> bool:
        """None: whether it is sure."""
        return self.sure if bar is None else bool(self.suggested) and not self.stays and self.confidence >= bar


@dataclass(frozen=True)
class SortPlan:
    folder: str
    sortings: Sequence[Sorting]  # the surest first
    obstacle: str = ""  # why nothing could be suggested

    def chosen(self, bar: float | None) -> list[Sorting]:
        return [one for one in self.sortings if one.reaches(bar)]

    def wrong_at(self, bar: float | None) -> float | None:
        """The share of the chosen that is expected to be wrong."""
        return fmean(1 - sorting.confidence for sorting in chosen) if (chosen := self.chosen(bar)) else None


@dataclass(frozen=True, slots=True)
class Member:
    """One message of a proposed folder."""

    envelope: Envelope
    folder: str  # where it is now
    ticked: bool = True
    unread: bool = False  # when it was proposed


@dataclass(frozen=True)
class ProposedFolder:
    number: int  # stays the same through edits
    name: str  # a path
    why: str
    members: tuple[Member, ...]  # the newest first
    exists: bool = False

    @property
    def ticked(self) -> list[Member]:
        return [one for one in self.members if one.ticked]

    @property
    def unread(self) -> int:
        return sum(member.unread for member in self.ticked)


@dataclass(frozen=True)
class Outline:
    """A plan to organise a heap, or to split a folder."""

    id: str
    made: float
    folders: tuple[str, ...]  # that hold the heap
    messages: int  # in the heap
    proposals: tuple[ProposedFolder, ...]
    is_split: bool = False
    is_edited: bool = False


@dataclass(frozen=True)
class Trial:
    """What filing by itself would have done with the latest month of mail whose fate is known."""

    messages: int
    filed: int
    wrong: int
