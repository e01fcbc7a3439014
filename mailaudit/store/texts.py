"""The texts of messages."""

from collections.abc import Iterator, Sequence

from zstandard import ZstdDecompressor, ZstdError

from mailaudit.errors import StateError
from mailaudit.store import words
from mailaudit.store.blocks import Block, insert_blocks, packed
from mailaudit.store.database import DAMAGED, FILE_NAME, Database, as_list

_AT_ONCE = 1000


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

    def as_indexed(self, numbers: Sequence[int]) -> Iterator[tuple[int, str]]:
        """What the index of words has of these messages."""
        ordered, listed = sorted(numbers), "(SELECT value FROM json_each(?))"
        for start in range(0, len(ordered), _AT_ONCE):
            some = as_list(ordered[start : start + _AT_ONCE])
            texts = dict(self._in_blocks(f"message IN {listed}", some))
            query = f"SELECT id, {words.HEADERS} FROM messages WHERE id IN {listed}"
            for number, *headers in self._db.execute(query, (some,)).fetchall():
                yield number, words.indexed(*headers, texts.get(number, b"").decode())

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


def delete_mail(database: Database, condition: str, *arguments: object) -> int:
    """Deletes the messages that meet it, and leaves nothing of their texts. Returns how many they were."""
    with database.transaction():
        if numbers := database.column(f"SELECT id FROM messages WHERE {condition}", *arguments):
            _take_out_of_the_index(database, numbers)
            database.execute("DELETE FROM messages WHERE id IN (SELECT value FROM json_each(?))", (as_list(numbers),))
        Texts(database).scrub()
    return len(numbers)


def _take_out_of_the_index(database: Database, numbers: list[int]) -> None:
    """To take a message out costs as much as to put one in, so it begins afresh if fewer would remain."""
    if 2 * len(numbers) <= database.value("SELECT count(*) FROM messages"):
        words.remove(database.connection, Texts(database).as_indexed(numbers))
    else:
        remaining = set(database.column("SELECT id FROM messages")).difference(numbers)
        words.clear(database.connection)
        words.add(database.connection, Texts(database).as_indexed(list(remaining)))
