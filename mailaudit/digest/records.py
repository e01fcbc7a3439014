"""What the digests have said, and what their replies have asked for. Folders go by id."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from mailaudit.store.messages import Messages
from mailaudit.store.record import RecordWithoutMail, StoredRecord, Timestamp

_FORGOTTEN = "mail that has been excluded since"


@dataclass
class ToldInDigests(RecordWithoutMail, stored_as="told in digests"):
    """So that nothing is said twice."""

    last_news: Timestamp | None = None
    advice: list[str] = field(default_factory=list)  # the fingerprints of proposals, and pairs of paths
    organise_offered: Timestamp | None = None
    trouble: Timestamp = 0
    stop: tuple[str, Timestamp] = ("", 0)  # why filing by itself had stopped, and when that was told


class Verb(StrEnum):
    MOVE = "move"
    KEEP = "keep"
    UNDO = "undo"


@dataclass
class DigestItem:
    """One finding, as a digest showed it."""

    id: str
    title: str
    folder: int
    targets: dict[str, int | None]  # by fingerprint
    places: dict[str, str] = field(default_factory=dict)  # by fingerprint, the mark of where the digest saw it


@dataclass
class Edition:
    """One digest."""

    secret: str  # its hash
    at: Timestamp
    last_message: int  # every reply is stored under a higher number
    readers: list[str]  # the accounts whose Sent folders count
    items: list[DigestItem]
    filed: list[int]  # the batches that it lists as filed by mailaudit itself
    is_delivered: bool = False
    read: list[str] = field(default_factory=list)  # the marks of the replies that were read
    noticed: dict[str, float] = field(default_factory=dict)  # the marks of places that were a surprise, and when


@dataclass
class Task:
    """One thing that a reply has asked for. Without a verb, a line that could not be followed."""

    edition: str
    reply: str
    verb: Verb | None = None
    item: DigestItem | None = None  # None for an undo of what was filed
    target: int | str | None = None  # a path, if it is a proposed folder that the move is to make
    tries: int = 0
    batch: int | None = None  # of the reply's moves
    after: int = 0  # its events come after this one
    events: list[int] = field(default_factory=list)  # the moves that it made, or that it is to undo
    kept: list[str] = field(default_factory=list)  # the fingerprints whose keeps it gave, and still stand
    is_open: bool = True
    is_done: bool = False
    said: str = ""
    homeless: str = ""  # as in Receipt
    told_in: str | None = None  # the edition
    written: float | None = None  # the reply's date

    @property
    def title(self) -> str:
        return self.item.title if self.item else "what was filed"

    @property
    def has_changed_mail(self) -> bool:
        """Whether it is a finished move or keep, with something to undo."""
        return not self.is_open and self.verb != Verb.UNDO and bool(self.events or self.kept)


@dataclass
class AnswerableDigests(StoredRecord, stored_as="sent digests"):
    editions: list[Edition] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)

    def forget(self, remaining: Messages) -> None:
        items = [item for edition in self.editions for item in edition.items]
        items += [task.item for task in self.tasks if task.item]
        for item in items:
            if not all(map(remaining.number_of, item.targets)):
                for task in self.tasks:
                    task.said = task.said.replace(item.title, _FORGOTTEN)
                item.title = _FORGOTTEN

    def rename_accounts(self, names: Mapping[str, str | None]) -> None:
        for edition in self.editions:
            edition.readers = [new for old in edition.readers if (new := names.get(old, old))]
