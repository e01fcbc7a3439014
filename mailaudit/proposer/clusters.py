"""Groups of like mail: found as communities among nearest neighbours, and then kept as their centres."""

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.nearest import unit_rows
from mailaudit.proposer.communities import communities
from mailaudit.proposer.space import membership, nearest

NOWHERE = -1
RESOLUTION = 2.0
# A message joins the nearest centre from this cosine, unless the next is nearly as near.
FITS_FROM, RIVAL_BELOW = 0.19, 0.9
SAME_FROM = 0.5
ROUNDS = 3
NEIGHBOURS = 0.6


class Clusters:
    def __init__(self, vectors: sp.csr_array, threads: np.ndarray, fewest: int, most: int) -> None:
        """fewest: messages in a cluster. most: clusters."""
        size = vectors.shape[0]
        rows, cosines = nearest(vectors, vectors, int(np.clip(NEIGHBOURS * size**0.5, 5, 30)), threads)
        graph = sp.csr_array((cosines.ravel(), rows.ravel(), np.arange(size + 1) * rows.shape[1]), (size, size))
        self.labels = _largest(communities(graph + graph.T, RESOLUTION), fewest, 2 * most)
        for _ in range(ROUNDS):
            self.labels = _largest(_joined(vectors, self.labels), fewest, most)
            sums = _sums(vectors, self.labels)
            self._centres = unit_rows(sums)
            self.labels = _chosen(_without_itself(vectors, self.labels, sums))

    def assign(self, vectors: sp.csr_array) -> np.ndarray:
        """For messages that it was not made from."""
        return _chosen(vectors @ self._centres.T)


def _sums(vectors: sp.csr_array, labels: np.ndarray) -> np.ndarray:
    return (membership(labels, labels.max() + 1).T @ vectors).toarray()


def _largest(labels: np.ndarray, fewest: int, most: int) -> np.ndarray:
    """Numbered anew, from 0."""
    sizes = np.bincount(labels[labels != NOWHERE])
    kept = np.argsort(-sizes, kind="stable")[: min(most, np.count_nonzero(sizes >= fewest))]
    numbers = np.full(len(sizes) + 1, NOWHERE)
    numbers[kept] = np.arange(len(kept))
    return numbers[labels]


def _joined(vectors: sp.csr_array, labels: np.ndarray) -> np.ndarray:
    """The graph cuts a long series of near copies into pieces."""
    sums, labels = _sums(vectors, labels), labels.copy()
    products = sums @ sums.T
    while len(products) > 1:
        lengths = np.sqrt(products.diagonal()) + 1e-9
        cosines = np.triu(products / lengths / lengths[:, None], 1)
        first, second = np.unravel_index(cosines.argmax(), cosines.shape)
        if cosines[first, second] < SAME_FROM:
            break
        labels[labels == second] = first
        for side in (products, products.T):
            side[first] += side[second]
            side[second] = 0
    return labels


def _without_itself(vectors: sp.csr_array, labels: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Cosines to the centres. In a small cluster a message would otherwise vouch for itself."""
    products, squares = vectors @ sums.T, (sums**2).sum(axis=1)
    own = membership(labels, len(sums)).toarray() * (vectors * vectors).sum(axis=1)[:, None]
    return (products - own) / np.sqrt(np.maximum(squares - 2 * products * (own > 0) + own, 1e-3))


def _chosen(cosines: np.ndarray) -> np.ndarray:
    padded = np.pad(cosines, ((0, 0), (0, 2)))
    rival, best = np.sort(padded, axis=1)[:, -2:].T
    return np.where((best >= FITS_FROM) & (rival < RIVAL_BELOW * best), padded.argmax(axis=1), NOWHERE)
