"""The words that all layers share."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from enum import StrEnum

ID_LENGTH = 12

# Names a message within one folder: an IMAP UID, or a name derived from a local file.
Key = int | bytes

# progress("Reading mail", total) opens a task, and yields a function that advances it.
Progress = Callable[[str, int | None], AbstractContextManager[Callable[[int], None]]]


@contextmanager
def no_progress(description: str, total: int | None) -> Iterator[Callable[[int], None]]:
    yield lambda steps: None


class Role(StrEnum):
    TOPIC = "topic"
    INBOX = "inbox"
    WORKFLOW = "workflow"
    TIME = "time"
    SYSTEM = "system"


class Verdict(StrEnum):
    OK = "ok"
    MISFILED = "misfiled"
    STRAY = "stray"


class Method(StrEnum):
    PAPER = "paper"


@dataclass(frozen=True, slots=True)
class Envelope:
    """A message without its text."""

    fingerprint: str
    message_id: str = ""
    subject: str = ""
    sender: str = ""
    sender_name: str = ""
    recipients: tuple[str, ...] = ()
    sent: float | None = None
    references: tuple[str, ...] = ()
    list_id: str = ""
    attachments: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        return self.fingerprint[:ID_LENGTH]

    @property
    def author(self) -> str:
        if self.sender and self.sender_name:
            return f"{self.sender_name} <{self.sender}>"
        return self.sender or self.sender_name


@dataclass(frozen=True, slots=True)
class Message:
    envelope: Envelope
    text: str = ""
    problem: str = ""  # why it was read only in part


@dataclass(frozen=True, slots=True)
class Folder:
    name: bytes  # as the server or the file system spells it
    path: str  # decoded, with / between levels
    special_use: str = ""  # an RFC 6154 attribute, in lower case and without the backslash


@dataclass(frozen=True, slots=True)
class Listing:
    """Everything in a folder. A listing that failed raises instead."""

    uidvalidity: int
    keys: list[Key]  # newest first
    token: str  # stays the same for as long as the folder does; empty if that cannot be told


@dataclass(frozen=True, slots=True)
class Finding:
    """The verdict on one audited message."""

    envelope: Envelope
    folder: str
    verdict: Verdict
    suggested: str | None
    misfile_score: float
    stray_score: float


@dataclass(frozen=True)
class Audit:
    account: str
    verdicts: Sequence[Finding] = ()  # every audited message: misfiled, stray, then the rest, each surest first
    topics: int = 0
    obstacle: str = ""  # why nothing could be audited

    @property
    def findings(self) -> list[Finding]:
        return [finding for finding in self.verdicts if finding.verdict != Verdict.OK]
