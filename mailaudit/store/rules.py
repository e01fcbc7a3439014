"""The owner's rules. One that was dropped stays, since events name it and an undo brings it back."""

from enum import StrEnum
from typing import NamedTuple

from mailaudit.store.database import Database


class Effect(StrEnum):
    """What a rule does."""

    FILE = "file"
    LEAVE = "leave"
    CLOSE = "close"
    # These two are answers, and `keeps` says whether they stand. Their rows here only give them a number.
    KEEP_SENDER = "keep_sender"
    KEEP_PAIR = "keep_pair"


class StoredRule(NamedTuple):
    effect: Effect
    folder: int | None
    sender: str = ""
    recipient: str = ""
    list_id: str = ""
    subject: str = ""
    other: int | None = None  # the second folder of a pair
    at: float = 0
    last_event: int = 0  # mail that arrives after this one is new to the rule
    dropped: bool = False
    id: int = 0


class Rules:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def add(self, rule: StoredRule) -> int:
        columns, places = ", ".join(rule._fields[:-1]), ", ".join("?" * len(rule))
        query = f"INSERT INTO rules (account, {columns}) VALUES ({places}) RETURNING id"
        return self._db.value(query, self._account, *rule[:-1])

    def ever(self) -> dict[int, StoredRule]:
        query = f"SELECT {', '.join(StoredRule._fields)} FROM rules WHERE account = ? ORDER BY id"
        return {row[-1]: StoredRule(Effect(row[0]), *row[1:]) for row in self._db.execute(query, (self._account,))}

    def standing(self) -> list[StoredRule]:
        """The oldest first."""
        return [rule for rule in self.ever().values() if not rule.dropped]

    def set_dropped(self, number: int, dropped: bool, last_event: int) -> None:
        """What came while a rule was dropped is not new to it."""
        self._db.execute("UPDATE rules SET dropped = ?, last_event = ? WHERE id = ?", (dropped, last_event, number))
