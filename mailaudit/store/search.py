"""Searching one account's messages."""

from collections.abc import Iterator, Sequence

from mailaudit.store.database import Database, as_list


class Search:
    """A query is one that `store.words` has made."""

    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def newest_first(
        self,
        query: str = "",
        folder: int | None = None,
        after: float | None = None,
        before: float | None = None,
        among: Sequence[int] | None = None,
    ) -> Iterator[int]:
        """Also mail that was deleted and is not forgotten yet. The index alone is read, and only as far as needed."""
        tests = {
            "account = ?": self._account,
            "sent >= ?": after,
            "sent < ?": before,
            "+id IN (SELECT rowid FROM words WHERE words MATCH ?)": query or None,
            "+id IN (SELECT message FROM locations WHERE folder = ?)": folder,
            "+id IN (SELECT value FROM json_each(?))": None if among is None else as_list(among),
        }
        given = {test: value for test, value in tests.items() if value is not None}
        statement = f"SELECT id FROM messages INDEXED BY messages_by_date WHERE {' AND '.join(given)}"
        return (row[0] for row in self._db.execute(f"{statement} ORDER BY sent DESC, id DESC", list(given.values())))

    def count_with(self, word: str, most: int) -> int:
        """In any account."""
        return self._db.value(
            "SELECT count(*) FROM (SELECT 1 FROM words WHERE words MATCH ? LIMIT ?)", f'"{word}"', most
        )

    def having(self, word: str) -> list[int]:
        """In any account."""
        return self._db.column("SELECT rowid FROM words WHERE words MATCH ?", f'"{word}"')

    def size(self) -> int:
        """How many messages the index has."""
        return self._db.value("SELECT count(*) FROM messages")

    def with_parts(self, sender: str, recipient: str, list_id: str) -> list[int]:
        """Those in some folder whose headers hold these parts."""
        query = (
            "SELECT id FROM messages NOT INDEXED WHERE account = ? AND instr(sender, ?) AND instr(recipients, ?) "
            "AND instr(list_id, ?) AND EXISTS (SELECT 1 FROM locations WHERE message = id) ORDER BY sent DESC"
        )
        return self._db.column(query, self._account, sender, recipient, list_id)
