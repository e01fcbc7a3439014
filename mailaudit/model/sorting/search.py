"""Nearest neighbours among sketches."""

from itertools import pairwise

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.cores import on_two_cores
from mailaudit.embed.nearest import Neighbours

# A term that more messages hold says little, and would make the search slow.
COMMON_FROM = 2000
# Sketches overlap less than the embeddings that the kinds of evidence were made for.
STRETCH = 0.6
_AT_ONCE = 128


class Search:
    def __init__(self, terms: sp.csr_array, rows: np.ndarray) -> None:
        """rows: those that can be found."""
        self._terms, self._rows, held = terms, rows, terms[rows]
        held.data[np.bincount(held.indices, minlength=held.shape[1])[held.indices] > COMMON_FROM] = 0
        held.eliminate_zeros()
        self._by_term = held.T.tocsr()

    def nearest(self, rows: np.ndarray, count: int) -> Neighbours:
        """A row does not find itself."""
        blocks = np.split(rows, range(_AT_ONCE, len(rows), _AT_ONCE))
        return Neighbours(
            *map(np.concatenate, zip(*on_two_cores(lambda block: self._nearest(block, count), blocks), strict=True))
        )

    def _nearest(self, rows: np.ndarray, count: int) -> Neighbours:
        products, found = self._terms[rows] @ self._by_term, Neighbours.none(len(rows), count)
        for at, (start, stop) in enumerate(pairwise(products.indptr)):
            cosines = products.data[start:stop]
            near = (
                np.argpartition(cosines, -min(count + 1, len(cosines)))[-count - 1 :]
                if len(cosines)
                else np.zeros(0, int)
            )
            near = near[self._rows[products.indices[start + near]] != rows[at]]
            near = near[np.argsort(-cosines[near])[:count]]
            found.rows[at, : len(near)] = self._rows[products.indices[start + near]]
            found.cosines[at, : len(near)] = cosines[near] ** STRETCH
        return found
