"""The terms and vectors of a whole account, in forms that stay on disk and are unpacked a block at a time."""

import zlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.growing import SortedTable
from mailaudit.embed.ragged import cells_of, in_blocks

_COUNT_BITS = 8
MOST_TERMS = 1 << (32 - _COUNT_BITS)
ROWS_AT_ONCE = 4096


def term_hashes(spelling: bytes) -> np.ndarray:
    """spelling: terms, each with a line break after it."""
    forwards, backwards = spelling.split(b"\n")[:-1], spelling[::-1].split(b"\n")[:0:-1]
    high, low = (np.fromiter(map(zlib.crc32, terms), np.uint64, len(terms)) for terms in (forwards, backwards))
    return high << np.uint64(32) | low


class TermIndex:
    """Finds a term's column by its hash, since a dict of millions of strings is large and slow to load."""

    def __init__(self, hashes: np.ndarray) -> None:
        """hashes: by column."""
        self._columns = SortedTable(hashes, np.arange(len(hashes), dtype=np.int32), 0)

    def find(self, hashes: np.ndarray) -> np.ndarray:
        """Column 0 for those that it lacks."""
        return self._columns.find(hashes)

    def adopt(self, hashes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The column of each, and which of them have got new ones, in the order of those."""
        order, columns = np.argsort(hashes), np.empty(len(hashes), np.int32)
        columns[order] = self.find(hashes[order])
        new = np.flatnonzero(columns == 0)[: MOST_TERMS - len(self._columns)]
        columns[new] = len(self._columns) + np.arange(len(new))
        self._columns.add(hashes[new], columns[new])
        return columns, new


@dataclass(frozen=True)
class Terms:
    """By column."""

    spelling: np.ndarray  # as for term_hashes
    hashes: np.ndarray
    added: list[str] = field(default_factory=list)  # those of the next columns, which are only in memory

    def __len__(self) -> int:
        return len(self.hashes)

    def __getitem__(self, column: int) -> str:
        if column >= len(self):
            return self.added[column - len(self)]
        return self.spelling[self._bounds[column] : self._bounds[column + 1] - 1].tobytes().decode()

    @cached_property
    def _bounds(self) -> np.ndarray:
        return np.append(0, np.flatnonzero(self.spelling == ord("\n")) + 1).astype(np.int32)

    @cached_property
    def marks(self) -> np.ndarray:
        """The first byte of each."""
        return self.spelling[self._bounds[:-1]]

    def listed(self) -> list[str]:
        return self.spelling.tobytes().decode().split("\n")[:-1]

    def columns(self, terms: list[str]) -> np.ndarray:
        """0 for those that it lacks."""
        wanted = term_hashes("".join(f"{term}\n" for term in terms).encode())
        known = np.append(0, np.flatnonzero(np.isin(self.hashes, wanted, kind="sort")))
        return known[TermIndex(self.hashes[known]).find(wanted)]


@dataclass(frozen=True)
class Counts:
    """How often each row has each term: a column and a count share four bytes."""

    cells: np.ndarray
    bounds: np.ndarray
    terms: int
    rows: np.ndarray  # those that this view shows
    added: sp.csr_array | None = None  # the rows after those, which are only in memory

    @staticmethod
    def pack(counts: sp.csr_array) -> np.ndarray:
        return counts.indices.astype(np.uint32) << _COUNT_BITS | counts.data.clip(max=255).astype(np.uint32)

    def only(self, rows: np.ndarray) -> "Counts":
        return replace(self, rows=self.rows[rows])

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.bounds)[self.rows]

    def adding(self, counts: sp.csr_array) -> "Counts":
        return replace(self, added=counts if self.added is None else sp.vstack([self.added, counts], format="csr"))

    def __getitem__(self, rows: np.ndarray) -> sp.csr_array:
        if self.added is not None and (is_added := rows >= len(self.rows)).any():
            parts = [self[rows[~is_added]], self.added[rows[is_added] - len(self.rows)]]
            return sp.vstack(parts, format="csr")[np.argsort(np.argsort(is_added, kind="stable"))]
        at, bounds = cells_of(self.bounds, self.rows[rows])
        cells = self.cells[at]
        counts, columns = cells.astype(np.uint8).astype(np.float32), (cells >> _COUNT_BITS).view(np.int32)
        return sp.csr_array((counts, columns, bounds.astype(np.int32)), shape=(len(rows), self.terms))

    def frequencies(self) -> np.ndarray:
        """In how many rows each term is."""
        total = np.zeros(self.terms, np.int64)
        for rows in in_blocks(self.rows, 4 * ROWS_AT_ONCE):
            total += np.bincount(self.cells[cells_of(self.bounds, rows)[0]] >> _COUNT_BITS, minlength=self.terms)
        return total


@dataclass(frozen=True)
class Vectors:
    """Unit vectors, or zeros. Large accounts keep a byte for each coordinate, which moves a cosine by about 0.001."""

    codes: np.ndarray
    scales: np.ndarray
    rows: np.ndarray  # those that this view shows

    @classmethod
    def of(cls, vectors: np.ndarray, *, compact: bool = False) -> "Vectors":
        if not compact:
            return cls(vectors, np.array(vectors.any(axis=1), np.float32), np.arange(len(vectors)))
        codes = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True).clip(1e-9)))
        lengths = np.linalg.norm(codes, axis=1)
        return cls(
            codes.astype(np.int8), np.array((lengths > 0) / lengths.clip(1), np.float32), np.arange(len(vectors))
        )

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def dimensions(self) -> int:
        return self.codes.shape[1]

    def only(self, rows: np.ndarray) -> "Vectors":
        return replace(self, rows=self.rows[rows])

    def __getitem__(self, rows: np.ndarray | slice) -> np.ndarray:
        at = self.rows[rows]
        vectors = self.codes[at].astype(np.float32, copy=False)
        vectors *= self.scales[at][..., None]
        return vectors

    def summed(self, members: sp.csr_array) -> np.ndarray:
        """(groups, dimensions). members: (rows, groups)"""
        spans = (slice(start, start + ROWS_AT_ONCE) for start in range(0, len(self), ROWS_AT_ONCE))
        return sum((members[span].T @ self[span] for span in spans), np.zeros((1, 1), np.float32))
