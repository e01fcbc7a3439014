"""One Annoy index. It takes no additions or deletions: it is built anew."""

from pathlib import Path

import numpy as np
from annoy import AnnoyIndex

from mailaudit.embed.cores import on_two_cores
from mailaudit.embed.nearest import ABSENT, ABSENT_COSINE, Neighbours

TREES = 50
SEARCH_K = 7000
# Fixed, because the trees depend on it.
THREADS = 2


class Forest:
    def __init__(self, index: AnnoyIndex) -> None:
        self._index = index

    def __len__(self) -> int:
        return self._index.get_n_items()

    @classmethod
    def build(cls, vectors: np.ndarray) -> "Forest":
        """Item i is vectors[i]."""
        index = AnnoyIndex(vectors.shape[1], "angular")
        index.set_seed(0)
        for item, vector in enumerate(vectors):
            index.add_item(item, vector.tolist())
        index.build(TREES, n_jobs=THREADS)
        return cls(index)

    @classmethod
    def load(cls, path: Path, dimensions: int) -> "Forest":
        """The file must have passed its checksum: a damaged one kills the process."""
        index = AnnoyIndex(dimensions, "angular")
        index.load(str(path))
        return cls(index)

    def save(self, path: Path) -> None:
        self._index.save(str(path))

    def nearest(self, queries: np.ndarray, k: int) -> Neighbours:
        found = Neighbours.none(len(queries), k)

        def search(share: range) -> None:
            for at in share:
                items, distances = self._index.get_nns_by_vector(queries[at].tolist(), k, SEARCH_K, True)
                found.rows[at, : len(items)], found.cosines[at, : len(items)] = items, distances

        shares = min(THREADS, len(queries))
        on_two_cores(search, [range(first, len(queries), shares) for first in range(shares)])
        return Neighbours(found.rows, np.where(found.rows == ABSENT, ABSENT_COSINE, 1 - found.cosines**2 / 2))
