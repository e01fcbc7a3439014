"""Neighbouring texts are compressed together, which saves a third and leaves no pages half empty."""

import io
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from zstandard import ZstdCompressor, decompress

# Larger ones would be smaller on disk, but each text that is read costs its whole block.
BLOCK_BYTES = 32 << 10


class Block(NamedTuple):
    zstd: bytes
    sizes: list[int]


def packed(texts: Iterable[bytes]) -> list[Block]:
    groups: list[list[bytes]] = []
    room = 0
    for text in texts:
        if len(text) >= room:
            groups.append([])
            room = BLOCK_BYTES
        groups[-1].append(text)
        room -= len(text)
    compress = ZstdCompressor(write_checksum=True).compress
    return [Block(compress(b"".join(group)), list(map(len, group))) for group in groups]


def unpacked(blocks: list[Block]) -> Iterator[bytes]:
    for block in blocks:
        yield from map(io.BytesIO(decompress(block.zstd)).read, block.sizes)


def insert_blocks(connection: sqlite3.Connection, numbers: Sequence[int], blocks: list[Block]) -> None:
    """numbers: the messages whose texts they hold, in order."""
    owners, places = iter(numbers), []
    for block in blocks:
        id_, start = connection.execute("INSERT INTO text_blocks VALUES (NULL, ?)", (block.zstd,)).lastrowid, 0
        for size in block.sizes:
            places.append((next(owners), id_, start, size))
            start += size
    connection.executemany("INSERT INTO text_places VALUES (?, ?, ?, ?)", places)
