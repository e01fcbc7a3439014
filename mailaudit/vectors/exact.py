"""Exact search among packed vectors."""

import numpy as np

from mailaudit.embed.nearest import ABSENT, Neighbours, merged, nearest
from mailaudit.embed.packed import Vectors
from mailaudit.embed.ragged import in_blocks

_UNPACKED_AT_ONCE = 16_384


def nearest_among(vectors: Vectors, rows: np.ndarray, queries: np.ndarray, k: int) -> Neighbours:
    """For each of the query rows, its nearest others among the given rows, which are in order."""
    found, asked = None, vectors[queries]
    for block in in_blocks(rows, _UNPACKED_AT_ONCE):
        at = np.searchsorted(block, queries).clip(max=len(block) - 1)
        near = nearest(asked, vectors[block], k, np.where(block[at] == queries, at, ABSENT))
        # The extra last cell maps ABSENT to itself.
        near = Neighbours(np.append(block, ABSENT).astype(np.int32)[near.rows], near.cosines)
        found = merged(found, near, k) if found else near
    return found or Neighbours.none(len(queries), k)
