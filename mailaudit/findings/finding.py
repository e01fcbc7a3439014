"""What an audit finds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Annotated, Literal, TypeVar

from pydantic import computed_field

from mailaudit.mishaps.mishap import AccidentCause, Mishap
from mailaudit.model.suggestion import NO_REASON, Reason, Reasoned
from mailaudit.views.row import AboutMail, Hidden, InAccount, Mail, TextOrNull, described


class Verdict(StrEnum):
    OK = "ok"
    MISFILED = "misfiled"
    STRAY = "stray"


@dataclass(frozen=True)
class Finding(AboutMail, InAccount, Reasoned):
    """The verdict on one audited message."""

    folder: str
    verdict: Verdict
    suggested: str | None
    misfile_score: float
    stray_score: float
    confidence: float | None = None  # that it is out of place
    reason: Hidden[Reason] = NO_REASON
    lead: Annotated[TextOrNull, described("The same id for the messages of one thread or mishap", "finding")] = ""
    mishap: Mishap | None = None

    @computed_field
    @property
    def cause(self) -> AccidentCause | None:
        return self.mishap.accident if self.mishap else None


@dataclass(frozen=True)
class OpenFinding(Finding):
    """One that has been reported, and not answered."""

    confidence: float = 0.0
    lead: Annotated[str, described("The same id for the messages of one thread or mishap", "finding")] = ""


@dataclass(frozen=True)
class Proposal(InAccount):
    """A new folder for strays that resemble each other."""

    name: str
    phrases: tuple[str, ...]
    members: Annotated[tuple[Mail, ...], described("The strays", "messages")]
    kind: Literal["new_folder"] = "new_folder"


@dataclass(frozen=True)
class Twins(InAccount):
    """Two folders whose mail cannot be told apart."""

    folders: tuple[str, str]
    overlap: Annotated[float, described("0 for distinct folders, 1 if a coin would do as well")]
    kind: Literal["twins"] = "twins"


@dataclass(frozen=True)
class Audit:
    account: str
    verdicts: Sequence[Finding] = ()  # misfiled, stray, and the rest if that was asked for; each surest first
    audited: int = 0
    topics: int = 0
    obstacle: str = ""  # why nothing could be judged
    proposals: Sequence[Proposal] = ()
    twins: Sequence[Twins] = ()

    @property
    def findings(self) -> list[Finding]:
        return [finding for finding in self.verdicts if finding.verdict != Verdict.OK]


AnyFinding = TypeVar("AnyFinding", bound=Finding)


def by_thread(findings: Iterable[AnyFinding]) -> list[list[AnyFinding]]:
    """In the order given, each group with its lead first."""
    groups: dict[tuple[str, str], list[AnyFinding]] = {}
    for finding in findings:
        groups.setdefault((finding.lead or finding.envelope.id, finding.folder), []).append(finding)
    return [sorted(group, key=lambda finding: finding.envelope.id != finding.lead) for group in groups.values()]


class Method(StrEnum):
    MAIL = "mail"
    PAPER = "paper"
