"""Exact nearest neighbours among unit vectors, a block of rows at a time."""

from typing import NamedTuple

import numpy as np

from mailaudit.embed.cores import on_all_cores

_BLOCK_CELLS = 4 << 20
ABSENT = -1
ABSENT_COSINE = -2.0


class Neighbours(NamedTuple):
    """For each query its nearest rows, nearest first. Lists that fall short end in ABSENT."""

    rows: np.ndarray  # (queries, k) int32
    cosines: np.ndarray  # (queries, k) float32

    @classmethod
    def none(cls, queries: int, k: int) -> "Neighbours":
        return cls(np.full((queries, k), ABSENT, np.int32), np.full((queries, k), ABSENT_COSINE, np.float32))


def nearest(queries: np.ndarray, items: np.ndarray, k: int, own: np.ndarray | None = None) -> Neighbours:
    """own[i] is the row of items that is query i itself, or ABSENT; it is never returned."""
    found = Neighbours.none(len(queries), k)
    width = min(k, len(items))
    if width == 0:
        return found
    step = max(1, _BLOCK_CELLS // len(items))

    def search(start: int) -> None:
        block = slice(start, start + step)
        cosines = queries[block] @ items.T
        if own is not None:
            present = np.flatnonzero(own[block] != ABSENT)
            cosines[present, own[block][present]] = ABSENT_COSINE
        found.rows[block, :width], found.cosines[block, :width] = largest(cosines, width)

    on_all_cores(search, range(0, len(queries), step))
    found.rows[found.cosines == ABSENT_COSINE] = ABSENT
    return found


def merged(first: Neighbours, second: Neighbours, k: int) -> Neighbours:
    """The k nearest of two sets of lists that share no row."""
    rows, cosines = np.hstack([first.rows, second.rows]), np.hstack([first.cosines, second.cosines])
    order = np.argsort(-cosines, axis=1, kind="stable")[:, :k]
    return Neighbours(np.take_along_axis(rows, order, 1), np.take_along_axis(cosines, order, 1))


def largest(values: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Columns and values, by row. Only the k sets of columns with the largest maxima have to be searched."""
    rows, width = values.shape
    fold = int((width / k) ** 0.5)
    if fold < 3:
        return _sorted_largest(values, k)
    sets = width // fold
    maxima = values[:, : sets * fold].reshape(rows, fold, sets).max(axis=1)
    chosen = np.argpartition(maxima, -k, axis=1)[:, None, -k:] + sets * np.arange(fold)[:, None]
    columns = np.hstack([chosen.reshape(rows, -1), np.tile(np.arange(sets * fold, width), (rows, 1))])
    at, best = _sorted_largest(values.take(columns + width * np.arange(rows)[:, None]), k)
    return np.take_along_axis(columns, at, 1), best


def _sorted_largest(values: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    columns = np.argpartition(values, -k, axis=1)[:, -k:]
    best = np.take_along_axis(values, columns, 1)
    order = np.argsort(-best, axis=1, kind="stable")
    return np.take_along_axis(columns, order, 1), np.take_along_axis(best, order, 1)


def unit_rows(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1; rows of zeros stay so."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 1e-9, lengths, np.inf).astype(vectors.dtype)
