"""Moves and answers, and who made them."""

from dataclasses import dataclass
from enum import StrEnum

from mailaudit.domain.mail import Envelope


class Keep(StrEnum):
    """What "it is fine there" is about."""

    MESSAGE = "message"
    SENDER = "sender"
    PAIR = "pair"


class Actor(StrEnum):
    OWNER = "owner"  # in any mail client
    MAILAUDIT = "mailaudit"  # the owner, through a command, the bridge or the add-on
    AUTOMATIC = "automatic"  # mailaudit by itself
    SERVER = "server"  # a delivery, or a filter


class Change(StrEnum):
    """The kinds of event."""

    ARRIVED = "arrived"
    COPIED = "copied"
    MOVED = "moved"
    PUT_BACK = "put_back"
    REMOVED = "removed"
    KEPT = "kept"
    FORGOT = "forgot"
    FOLDER_MADE = "folder_made"
    FOLDER_RENAMED = "folder_renamed"
    FOLDER_REMOVED = "folder_removed"


@dataclass(frozen=True)
class Moved:
    envelope: Envelope
    source: str
    target: str
    batch: int | None = None  # None for a dry run, or if it was not moved
    problem: str = ""
    unconfirmed: bool = False  # it was asked for, and whether it happened is not known yet
    cut_off: bool = False  # it was not asked for, since the connection had failed


@dataclass(frozen=True)
class Batch:
    """Events that belong together, as the user reads them."""

    number: int
    at: float
    actor: Actor
    kind: Change
    count: int
    undoable: int  # how many of its events are still in force, and of a kind that can be undone
    unconfirmed: int
    sources: tuple[str, ...]
    targets: tuple[str, ...]
    examples: tuple[Envelope, ...]


@dataclass(frozen=True)
class Rule:
    """One answer, as the user reads it."""

    kind: Keep
    folder: str
    what: str  # a message's id, a sender, or the other folder
    batch: int | None = None  # of the answer that has just given or dropped it, if that changed anything


@dataclass(frozen=True)
class Cover:
    """What a rule would apply to."""

    rule: Rule
    messages: int  # that lie there now
    findings: tuple[Envelope, ...]
