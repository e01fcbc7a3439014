"""The texts of messages."""

from collections.abc import Iterator, Sequence

from zstandard import ZstdDecompressor, ZstdError

from mailaudit.errors import StateError
from mailaudit.store.blocks import Block, insert_blocks, packed
from mailaudit.store.database import DAMAGED, FILE_NAME, Database, as_list


class Texts:
    def __init__(self, database: Database) -> None:
        self._db = database

    def put(self, numbers: Sequence[int], blocks: list[Block]) -> None:
        """Of messages that have none."""
        insert_blocks(self._db.connection, numbers, blocks)

    def replace(self, number: int, text: str) -> None:
        with self._db.transaction():
            self._db.execute("DELETE FROM text_places WHERE message = ?", (number,))
            self.put([number], packed([text.encode()]))
            self.scrub()

    def read(self, numbers: Sequence[int]) -> list[str]:
        """In the order asked for, without those that are gone."""
        with self._db.transaction(write=False):
            found = dict(self._in_blocks("message IN (SELECT value FROM json_each(?))", as_list(numbers)))
        return [found[number].decode() for number in numbers if number in found]

    def scrub(self) -> None:
        """Must follow each deletion of messages, in its transaction: their texts are still in the blocks."""
        for block in self._db.column("SELECT block FROM stale_blocks"):
            kept = dict(self._in_blocks("block = ?", block))
            self._db.execute("DELETE FROM text_places WHERE block = ?", (block,))
            self._db.execute("DELETE FROM stale_blocks WHERE block = ?", (block,))
            self.put(list(kept), packed(kept.values()))
            self._db.execute("DELETE FROM text_blocks WHERE id = ?", (block,))

    def _in_blocks(self, condition: str, argument: object) -> Iterator[tuple[int, bytes]]:
        decompress, opened, content = ZstdDecompressor().decompress, None, b""
        query = f"SELECT message, block, start, size FROM text_places WHERE {condition} ORDER BY block"
        for number, block, start, size in self._db.execute(query, (argument,)).fetchall():
            if block != opened:
                compressed = self._db.value("SELECT zstd FROM text_blocks WHERE id = ?", block)
                try:
                    opened, content = block, decompress(compressed or b"")
                except ZstdError as error:
                    raise StateError(DAMAGED.format(path=self._db.directory / FILE_NAME)) from error
            yield number, content[start : start + size]


def delete_mail(database: Database, statement: str, *arguments: object) -> int:
    """Runs a statement by which messages go, and leaves nothing of their texts. Returns its count of rows."""
    with database.transaction():
        count = database.execute(statement, arguments).rowcount
        Texts(database).scrub()
    return count
