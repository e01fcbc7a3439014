"""Many messages as one finding: its kinds, and how each is worded."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal

from pydantic import computed_field

from mailaudit.views.plain import counted, day, one_line
from mailaudit.views.row import Hidden, Row, Time, described

# In the stored facts about a mishap, these stand for the folder that its mail is in, and for the one it belongs in.
HERE, HOME = "\x01", "\x02"


class Cause(StrEnum):
    DRAG = "drag"
    FILTER = "filter"
    TRASH = "trash"  # or junk
    SPLIT = "split"  # no accident: the owner has begun a new folder, and these are like its mail


AccidentCause = Literal[Cause.DRAG, Cause.FILTER, Cause.TRASH]


@dataclass(frozen=True)
class Mishap(Row):
    """What the open messages of one such finding share."""

    cause: Hidden[Cause]
    folder: Hidden[str]
    size: int
    at: Annotated[Time | None, described("When a sync saw it happen; null if that was before mailaudit", "date")]
    first: Hidden[float | None]  # the dates of its mail
    last: Hidden[float | None]
    homes: Hidden[tuple[str, ...]]
    senders: Hidden[tuple[str, ...]]  # or lists
    expires: Annotated[Time | None, described("From when the provider may empty them from the trash, if known")] = None

    @property
    def accident(self) -> AccidentCause | None:
        return None if self.cause == Cause.SPLIT else self.cause

    @computed_field
    @property
    def headline(self) -> str:
        mail, here, homes = counted(self.size, "message"), self.folder, _listed(self.homes)
        if self.cause == Cause.SPLIT:
            told = f"{mail} in {here} would fit your new folder {homes}."
        elif self.cause == Cause.FILTER:
            since = f" since {day(self.first)}" if self.first else ""
            told = f"{mail} from {_listed(self.senders)} went to {here}{since}, and not to {homes} as before."
        elif self.at:
            told = f"{mail} went from {homes} to {here} on {day(self.at)}."
        else:
            told = f"{mail} of {day(self.first)} to {day(self.last)} seem to have been dragged from {homes} to {here}."
        if self.expires:
            told += f" Your provider may delete them for good from {day(self.expires)}."
        return one_line(told)

    @computed_field
    @property
    def question(self) -> str:
        return "Put them back?" if self.cause in (Cause.DRAG, Cause.TRASH) else "Move them there?"


def _listed(names: Sequence[str]) -> str:
    return " and ".join(names) if len(names) < 3 else f"{names[0]}, {names[1]} and {len(names) - 2} more"
