"""Up to format 5 there was no index of words."""

import sqlite3
from collections.abc import Iterator
from functools import lru_cache

from zstandard import ZstdError, decompress

from mailaudit.store import words


def fill_the_index(connection: sqlite3.Connection) -> None:
    words.add(connection, _stored_mail(connection))


def _stored_mail(connection: sqlite3.Connection) -> Iterator[tuple[int, str]]:
    @lru_cache(maxsize=64)
    def content(block: int | None) -> bytes:
        """Damage is reported by whoever reads that text, and must not stop the upgrade."""
        row = connection.execute("SELECT zstd FROM text_blocks WHERE id = ?", (block,)).fetchone()
        try:
            return decompress(row[0]) if row else b""
        except ZstdError:
            return b""

    query = (
        f"SELECT id, block, coalesce(start, 0), coalesce(size, 0), {words.HEADERS} "
        "FROM messages LEFT JOIN text_places ON message = id ORDER BY id"
    )
    for number, block, start, size, *headers in connection.execute(query):
        yield number, words.indexed(*headers, content(block)[start : start + size].decode())
