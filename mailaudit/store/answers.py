"""What the user has said is fine where it is."""

from typing import Any

from mailaudit.domain import Keep
from mailaudit.store.database import Database
from mailaudit.store.mirror import OWN_FOLDERS


class Answers:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def keep(self, folder: int, kind: Keep, subject: str | int, now: float) -> None:
        self._db.execute("INSERT OR IGNORE INTO keeps VALUES (?, ?, ?, ?)", (folder, kind, subject, now))

    def withdraw(self, folder: int, kind: Keep, subject: str | int) -> None:
        self._db.execute("DELETE FROM keeps WHERE folder = ? AND kind = ? AND subject = ?", (folder, kind, subject))

    def keeps(self) -> list[tuple[int, Keep, Any]]:
        """(folder, kind, subject), oldest first. The folders may since have been renamed."""
        query = f"SELECT folder, kind, subject FROM keeps WHERE folder IN {OWN_FOLDERS} ORDER BY at"
        return [(folder, Keep(kind), subject) for folder, kind, subject in self._db.execute(query, (self._account,))]
