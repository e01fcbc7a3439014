"""Messages that an older reader stored, until the present one has been over them."""

from collections.abc import Iterable

from mailaudit.folders.folder import Key
from mailaudit.store.database import Database, as_list

MOST_TRIES = 5


class FetchQueue:
    """Messages to fetch again."""

    def __init__(self, database: Database, account: int, table: str, order: str) -> None:
        self._db, self._account, self._table, self._order = database, account, table, order

    def to_fetch(self, most: int) -> list[tuple[int, int, Key]]:
        """(message, folder, key), the least tried first. Mail that is in no folder waits."""
        query = (
            f"SELECT message, min(folder), key FROM {self._table} CROSS JOIN locations USING (message) "
            f"WHERE account = ? AND tries < ? GROUP BY message ORDER BY tries, {self._order} LIMIT ?"
        )
        return self._db.execute(query, (self._account, MOST_TRIES, most)).fetchall()

    def missed(self, messages: Iterable[int]) -> None:
        self._change(f"UPDATE {self._table} SET tries = tries + 1", messages)

    def done(self, messages: Iterable[int]) -> None:
        self._change(f"DELETE FROM {self._table}", messages)

    def drop_the_hopeless(self) -> None:
        self._db.execute(f"DELETE FROM {self._table} WHERE account = ? AND tries >= ?", (self._account, MOST_TRIES))

    def _change(self, how: str, messages: Iterable[int]) -> None:
        self._db.execute(f"{how} WHERE message IN (SELECT value FROM json_each(?))", (as_list(messages),))


class Rereads(FetchQueue):
    """Those that may have to be fetched whole. `headers` has those of which the headers will do."""

    def __init__(self, database: Database, account: int) -> None:
        super().__init__(database, account, "rereads", "message")
        self.headers = FetchQueue(database, account, "header_rereads", "sent DESC")

    def unexamined(self, most: int) -> list[int]:
        query = "SELECT message FROM rereads WHERE account = ? AND tries IS NULL ORDER BY message LIMIT ?"
        return self._db.column(query, self._account, most)

    def want(self, messages: Iterable[int]) -> None:
        self._change("UPDATE rereads SET tries = 0", messages)

    def are_finished(self) -> bool:
        return not (self.unexamined(1) or self.to_fetch(1) or self.headers.to_fetch(1))
