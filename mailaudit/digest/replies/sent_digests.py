"""The digests that can be answered, and what their replies have asked for. Folders go by id."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field

from mailaudit.digest.replies.orders import Verb
from mailaudit.store.account import AccountStore

ANSWERABLE_DAYS = 30
# For longer, so that a late reply is told why nothing happened.
REMEMBERED_SECONDS = 2 * ANSWERABLE_DAYS * 86400
# A delivery that failed may have arrived all the same.
MOST_UNCONFIRMED = 3


@dataclass
class Item:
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
    at: float
    last_message: int  # every reply is stored under a higher number
    readers: list[str]  # the accounts whose Sent folders count
    items: list[Item]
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
    item: Item | None = None  # None for an undo of what was filed
    target: int | None = None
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


class SentDigests:
    """Whoever changes it holds the account's lock."""

    def __init__(self, store: AccountStore) -> None:
        self.store, stored = store, store.notes.get("digests", {})
        self.editions = [
            Edition(**one | {"items": [Item(**item) for item in one["items"]]}) for one in stored.get("editions", [])
        ]
        self.tasks = [
            Task(**one | {"item": one["item"] and Item(**one["item"]), "verb": one["verb"] and Verb(one["verb"])})
            for one in stored.get("tasks", [])
        ]

    def save(self) -> None:
        self.store.notes.put(
            "digests", {"editions": list(map(asdict, self.editions)), "tasks": list(map(asdict, self.tasks))}
        )

    def add(self, edition: Edition) -> None:
        unconfirmed = [one.secret for one in self.editions if not (one.is_delivered or one.read)]
        self.editions = [
            one
            for one in self.editions
            if edition.at - one.at < REMEMBERED_SECONDS and one.secret not in unconfirmed[: 1 - MOST_UNCONFIRMED]
        ] + [edition]
        known = {None, *(one.secret for one in self.editions)}
        self.tasks = [one for one in self.tasks if one.told_in in known or one.edition in known]
        self.save()

    def confirm_delivery(self) -> None:
        self.editions[-1].is_delivered = True
        self.save()

    def edition(self, secrets: Iterable[str]) -> Edition | None:
        return next((one for secret in secrets for one in self.editions if one.secret == secret), None)

    def stands(self, task: Task) -> bool:
        """Whether it has changed something that has not been taken back, by whatever means."""
        if task.verb == Verb.MOVE:
            return any(one.in_force for one in self.store.events.with_ids(task.events))
        if not (task.item and task.kept):
            return False
        here = self.store.folders.successors()[task.item.folder]
        return not {what for folder, _, what in self.store.answers.keeps() if folder == here}.isdisjoint(task.kept)
