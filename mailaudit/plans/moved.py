"""What has become of one move."""

from dataclasses import dataclass
from typing import Annotated

from mailaudit.views.row import AboutMail, Hidden, InAccount, TextOrNull, Time, described


@dataclass(frozen=True)
class Moved(AboutMail, InAccount):
    source: str
    target: str
    batch: Annotated[int | None, described("Null for a dry run, or if it was not moved")] = None
    problem: Annotated[TextOrNull, described("Why it was not moved")] = ""
    unconfirmed: Annotated[bool, described("It was sent, and whether it was moved is not known yet")] = False
    cut_off: Hidden[bool] = False  # it was not sent, since the connection had failed
    at: Annotated[Time | None, described("When it was moved, where that is read from the history")] = None
    plan: Annotated[int | None, described("The number of its stored plan")] = None
