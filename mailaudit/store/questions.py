"""The messages that the owner has been asked about, and what they answered."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from mailaudit.store.database import Database
from mailaudit.store.folders import OWN_FOLDERS

# Of those without an answer, so many of the latest are kept, since a move may yet answer them.
MOST_WAITING = 500


class Decision(StrEnum):
    FOLDER = "folder"
    LEAVE = "leave"
    APART = "apart"  # its group does not belong together
    SKIP = "skip"


class StoredQuestion(NamedTuple):
    message: int
    folder: int  # where it lay
    reply: str | None
    target: int | None
    name: str | None  # of a target that did not exist
    at: float


class Questions:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def ask(self, messages: Iterable[int], folder: int, now: float) -> None:
        with self._db.transaction():
            self._db.executemany(
                "INSERT OR IGNORE INTO questions (message, folder, at) SELECT id, ?, ? FROM messages WHERE id = ?",
                [(folder, now, message) for message in messages],
            )
            waiting = f"SELECT id FROM questions WHERE reply IS NULL AND folder IN {OWN_FOLDERS} ORDER BY id DESC"
            query = f"DELETE FROM questions WHERE id IN ({waiting} LIMIT -1 OFFSET ?)"
            self._db.execute(query, (self._account, MOST_WAITING))

    def put(self, question: StoredQuestion) -> None:
        """It becomes the latest."""
        columns = ", ".join(StoredQuestion._fields)
        self._db.execute(f"INSERT OR REPLACE INTO questions ({columns}) VALUES (?, ?, ?, ?, ?, ?)", question)

    def all(self) -> list[StoredQuestion]:
        """The latest last."""
        query = f"SELECT {', '.join(StoredQuestion._fields)} FROM questions WHERE folder IN {OWN_FOLDERS} ORDER BY id"
        return list(map(StoredQuestion._make, self._db.execute(query, (self._account,))))

    def version(self) -> str:
        """Changes with any of them."""
        query = f"SELECT count(*) || ' ' || total(id) FROM questions WHERE folder IN {OWN_FOLDERS}"
        return self._db.value(query, self._account)
