"""The Annoy index of a large account, and the neighbours of every message through it.

Annoy names a few neighbours of each. Messages that lie close together then pool those and their neighbours in turn, and
search the pool exactly, since a matrix product compares far more vectors a second than Annoy does.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.nearest import ABSENT, Neighbours, largest, unit_rows
from mailaudit.embed.packed import Vectors
from mailaudit.embed.ragged import bounds_of, cells_of, in_blocks
from mailaudit.vectors.exact import nearest_among

TREES, SEARCH_K, SEEDS = 4, 300, 16
# The index holds only the leading coordinates.
DIMENSIONS = 128
# Fixed, because the trees depend on it.
THREADS = 2
# The usual size of a group, and the most of its neighbours' neighbours that it searches.
GROUP, POOL = 128, 12_000
# For one more message Annoy names so many neighbours, and the nearest few bring their own.
NAMED, NAMED_SEARCH_K, WIDENED = 40, 600, 10
_GROUPS_AT_ONCE = 100
_SAMPLED, _SAMPLED_NEIGHBOURS = 200, 30


class Forest:
    """An index on disk, mapped into memory. The lists of the neighbours that it names widen its answer."""

    def __init__(self, file: Path, rows: np.ndarray, vectors: Vectors, lists: np.ndarray) -> None:
        """rows: of its items. lists: by row, its nearest rows."""
        from annoy import AnnoyIndex  # noqa: PLC0415 (an extra)

        self.rows, self._vectors, self._lists = rows, vectors, lists
        self._index = AnnoyIndex(min(DIMENSIONS, vectors.dimensions), "angular")
        self._index.load(str(file))

    def nearest(self, queries: np.ndarray, among: np.ndarray, own_rows: np.ndarray, k: int) -> Neighbours:
        """As Search.nearest."""
        found = Neighbours.none(len(queries), k)
        for at, query in enumerate(queries):
            named = self.rows[self._index.get_nns_by_vector(query[:DIMENSIONS].tolist(), NAMED, NAMED_SEARCH_K)]
            pool = _distinct(np.append(named, self._lists[named[:WIDENED]]))
            pool = pool[pool < len(among)]
            if len(pool := pool[among[pool] & (pool != own_rows[at])]):
                columns, cosines = largest((self._vectors[pool] @ query)[None], width := min(k, len(pool)))
                found.rows[at, :width], found.cosines[at, :width] = pool[columns[0]], cosines[0]
        return found


def grown(vectors: Vectors) -> Any:
    """An index of these, in memory."""
    from annoy import AnnoyIndex  # noqa: PLC0415 (an extra)

    index = AnnoyIndex(min(DIMENSIONS, vectors.dimensions), "angular")
    index.set_seed(0)
    # The last first, so that it allocates once.
    for block in reversed(in_blocks(np.arange(len(vectors)), 1024)):
        for item, vector in zip(block.tolist()[::-1], vectors[block][::-1, :DIMENSIONS].tolist(), strict=True):
            index.add_item(item, vector)
    index.build(TREES, n_jobs=THREADS)
    return index


def search_all(
    vectors: Vectors, rows: np.ndarray, index: Any, found: Neighbours, advance: Callable[[int], None]
) -> None:
    """Fills in the lists of these rows, from among themselves. index: of these rows. It is unloaded."""
    seeds = seeds_of(index)
    index.unload()
    links, groups = _both_ways(seeds), _groups(vectors.only(rows))
    del seeds

    def linked(members: np.ndarray) -> np.ndarray:
        return links.indices[cells_of(links.indptr, members)[0]]

    def search(group: np.ndarray) -> None:
        near = _distinct(linked(group))
        far, paths = np.unique(linked(near), return_counts=True)
        pool = rows[_distinct(np.append(near, far[np.argsort(-paths, kind="stable")[:POOL]]))]
        found.rows[rows[group]], found.cosines[rows[group]] = nearest_among(
            vectors, pool, rows[group], found.rows.shape[1]
        )

    for start in range(0, len(groups), _GROUPS_AT_ONCE):
        on_all_cores(search, part := groups[start : start + _GROUPS_AT_ONCE])
        advance(sum(map(len, part)))


def recall(vectors: Vectors, rows: np.ndarray, found: Neighbours) -> float:
    """The share of a sample's true neighbours that were found. One that is just as near counts, since copies tie."""
    sample, k = rows[:: max(1, len(rows) // _SAMPLED)], min(_SAMPLED_NEIGHBOURS, found.rows.shape[1])
    return float(np.mean(found.cosines[sample, :k] >= nearest_among(vectors, rows, sample, k).cosines[:, -1:] - 1e-4))


def seeds_of(index: Any) -> np.ndarray:
    seeds = np.full((index.get_n_items(), SEEDS), ABSENT, np.int32)

    def ask(block: np.ndarray) -> None:
        for item in block.tolist():
            near = index.get_nns_by_item(item, SEEDS, SEARCH_K)
            seeds[item, : len(near)] = near

    on_all_cores(ask, in_blocks(np.arange(len(seeds)), 1024))
    return seeds


def _both_ways(seeds: np.ndarray) -> sp.csr_array:
    known = seeds != ABSENT
    links = sp.csr_array((known[known], seeds[known], bounds_of(known.sum(axis=1))), (len(seeds),) * 2)
    return links + links.T


def _groups(vectors: Vectors) -> list[np.ndarray]:
    """By k-means, from centres that are drawn at random and then moved once, by a quarter of the rows."""
    shuffled = np.random.default_rng(0).permutation(len(vectors))
    centres, sample = (
        vectors[shuffled[: len(vectors) // GROUP + 1]],
        vectors.only(np.sort(shuffled[: len(vectors) // 4 + 1])),
    )

    def nearest_centres(some: Vectors, centres: np.ndarray) -> np.ndarray:
        blocks = in_blocks(np.arange(len(some)), 1024)
        return np.concatenate(on_all_cores(lambda block: (some[block] @ centres.T).argmax(axis=1), blocks))

    cells = (np.arange(len(sample)), nearest_centres(sample, centres))
    members = sp.csr_array((np.ones(len(sample), np.float32), cells), (len(sample), len(centres)))
    owners = nearest_centres(vectors, unit_rows(sample.summed(members)))
    groups = np.split(np.argsort(owners, kind="stable"), np.cumsum(np.bincount(owners))[:-1])
    return [part for group in groups for part in in_blocks(group, 4 * GROUP)]


def _distinct(rows: np.ndarray) -> np.ndarray:
    ordered = np.sort(rows, axis=None)
    return ordered[np.diff(ordered, prepend=ABSENT) > 0]
