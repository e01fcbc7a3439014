"""Which of the folders that exist a message belongs in, if any."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mailaudit.model.organise.clusters import NOWHERE
from mailaudit.model.organise.space import nearest

NEIGHBOURS = 5
# Its nearest filed messages must agree this far, and be this near. That is only a start: much of a heap has no folder,
# so they must also be nearly as near as its nearest in the heap.
AGREED_FROM, NEAR_FROM, BESIDE_THE_HEAP = 0.75, 0.25, 0.7


class Filed:
    def __init__(self, examples: sp.csr_array, topics: Sequence[int], heap: sp.csr_array) -> None:
        """topics: by example. heap: a sample of it, no denser than the examples need to be."""
        self._examples, self._topics, self._heap = examples, np.array(topics), heap

    def claims(self, vectors: sp.csr_array) -> tuple[np.ndarray, np.ndarray]:
        """By message: the topic that it belongs in, and the one that it is merely nearest to."""
        rows, cosines = nearest(vectors, self._examples, NEIGHBOURS)
        topics, weights = self._topics[rows], cosines**2
        votes = ((topics[:, :, None] == topics[:, None, :]) * weights[:, None, :]).sum(axis=2)
        best = topics[np.arange(len(topics)), votes.argmax(axis=1)]
        closeness = np.sort(np.pad(cosines * (topics == best[:, None]), ((0, 0), (0, 1))), axis=1)[:, -2:].mean(axis=1)
        fits = (votes.max(axis=1) >= AGREED_FROM * weights.sum(axis=1)) & (closeness >= NEAR_FROM)
        if fits.any():
            # The least of them, since the nearest may be the message itself and its thread.
            among_its_own = nearest(vectors[np.flatnonzero(fits)], self._heap, NEIGHBOURS)[1].min(axis=1)
            fits[fits] = closeness[fits] >= BESIDE_THE_HEAP * among_its_own
        return np.where(fits, best, NOWHERE), np.where(closeness >= NEAR_FROM / 2, best, NOWHERE)
