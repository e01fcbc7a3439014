"""Up to format 4, each text was compressed by itself, in a table of its own. They move into blocks."""

import sqlite3
import zlib

from mailaudit.store.blocks import insert_blocks, packed

_AT_ONCE = 1000


def move_texts_into_blocks(connection: sqlite3.Connection) -> None:
    connection.execute("DELETE FROM texts WHERE message IN (SELECT message FROM text_places)")
    query = "SELECT message, zlib_utf8 FROM texts ORDER BY message LIMIT ?"
    while rows := connection.execute(query, (_AT_ONCE,)).fetchall():
        texts = [_text_of(connection, message, compressed) for message, compressed in rows]
        # First, so that the blocks take their pages and the file does not grow.
        connection.execute("DELETE FROM texts WHERE message <= ?", (rows[-1][0],))
        insert_blocks(connection, [message for message, _ in rows], packed(texts))
    connection.execute("DROP TABLE texts")


def _text_of(connection: sqlite3.Connection, message: int, compressed: bytes) -> bytes:
    """One that is damaged is fetched again."""
    try:
        return zlib.decompress(compressed)
    except zlib.error:
        connection.execute(
            "INSERT OR REPLACE INTO rereads SELECT id, account, 0 FROM messages WHERE id = ?", (message,)
        )
        return b""
