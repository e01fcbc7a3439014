"""Every move, written down before it is made."""

from dataclasses import astuple, dataclass, fields, replace
from enum import StrEnum

from mailaudit.store.database import Database


class State(StrEnum):
    BEGUN = "begun"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True)
class Entry:
    id: int | None
    batch: int
    at: float
    fingerprint: str
    source: int
    uidvalidity: int
    uid: int
    target: int
    target_uidvalidity: int
    target_uidnext: int
    was_in_target: bool
    copy_only: bool
    undoes: int | None
    state: State


_COLUMNS = ", ".join(field.name for field in fields(Entry))


class Journal:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def next_batch(self) -> int:
        return self._db.value("SELECT coalesce(max(batch), 0) + 1 FROM journal WHERE account = ?", self._account)

    def begin(self, entries: list[Entry]) -> list[Entry]:
        query = f"INSERT INTO journal (account, {_COLUMNS}) VALUES (?{', ?' * len(fields(Entry))}) RETURNING id"
        with self._db.transaction():
            return [replace(entry, id=self._db.value(query, self._account, *astuple(entry))) for entry in entries]

    def end(self, entry: Entry, state: State) -> None:
        self._db.execute("UPDATE journal SET state = ? WHERE id = ?", (state, entry.id))

    def unfinished(self) -> list[Entry]:
        return self._entries("state = 'begun'")

    def undoable(self) -> list[Entry]:
        """Oldest first."""
        undone = "SELECT undoes FROM journal WHERE undoes IS NOT NULL AND state != 'failed'"
        return self._entries(f"state = 'done' AND undoes IS NULL AND id NOT IN ({undone})")

    def _entries(self, condition: str) -> list[Entry]:
        query = f"SELECT {_COLUMNS} FROM journal WHERE account = ? AND {condition} ORDER BY id"
        return [Entry(*row) for row in self._db.execute(query, (self._account,))]
