"""Searching one account's messages."""

from collections.abc import Iterator, Sequence

from mailaudit.store.database import Database, as_list

FEW = 2000
_MATCHING = "SELECT rowid FROM words WHERE words MATCH ?"
_LYING_IN = "SELECT message FROM locations WHERE folder = ?"
_LISTED = "SELECT value FROM json_each(?)"


class MessageSearch:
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
        """Also mail that was deleted and is not forgotten yet."""
        sets = {_MATCHING: query or None, _LYING_IN: folder, _LISTED: None if among is None else as_list(among)}
        sets = {members: value for members, value in sets.items() if value is not None}
        # A few messages are looked up and sorted. For many, the index of dates is read, and only as far as needed.
        few = next((members for members, value in reversed(sets.items()) if self._count(members, value, FEW) < FEW), "")
        tests: dict[str, object] = {"account = ?": self._account, "sent >= ?": after, "sent < ?": before}
        tests |= {f"{'+' * (members != few)}id IN ({members})": value for members, value in sets.items()}
        given = {test: value for test, value in tests.items() if value is not None}
        table = "messages NOT INDEXED" if few else "messages INDEXED BY messages_by_date"
        statement = f"SELECT id FROM {table} WHERE {' AND '.join(given)} ORDER BY sent DESC, id DESC"
        return (row[0] for row in self._db.execute(statement, list(given.values())))

    def _count(self, members: str, value: object, most: int) -> int:
        return self._db.value(f"SELECT count(*) FROM ({members} LIMIT ?)", value, most)

    def count_with(self, word: str, most: int) -> int:
        """In any account."""
        return self._count(_MATCHING, f'"{word}"', most)

    def having(self, word: str) -> list[int]:
        """In any account."""
        return self._db.column(_MATCHING, f'"{word}"')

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
