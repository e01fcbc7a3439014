"""Groups of like mail: found as communities among nearest neighbours, and then kept as their centres."""

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.nearest import unit_rows
from mailaudit.proposer.communities import communities
from mailaudit.proposer.space import membership, neighbours

NOWHERE = -1
RESOLUTION = 2.0
# A message joins the nearest centre from this cosine, unless the next is nearly as near.
FITS_FROM, RIVAL_BELOW = 0.19, 0.9
SAME_FROM = 0.5
ROUNDS = 3
NEIGHBOURS = 0.6
# A short message says little by itself, so this share of its nearness to a centre is its neighbours'.
NEIGHBOURS_SAY = 0.7


class Clusters:
    def __init__(self, vectors: sp.csr_array, threads: np.ndarray, days: np.ndarray, fewest: int, most: int) -> None:
        """days: when each was sent. fewest: messages in a cluster. most: clusters."""
        graph = neighbours(vectors, threads, days, int(np.clip(NEIGHBOURS * len(days) ** 0.5, 5, 30)))
        weights = graph.power(3)
        mean_of_neighbours = sp.diags_array(1 / (weights.sum(axis=1) + 1e-9)) @ weights
        self.labels = _largest(communities(graph + graph.T, RESOLUTION), fewest, 2 * most)
        for _ in range(ROUNDS):
            self.labels = _largest(_joined(vectors, self.labels), fewest, most)
            sums = _sums(vectors, self.labels)
            self._centres = unit_rows(sums)
            own = _without_itself(vectors, self.labels, sums)
            self.labels = _chosen(own + NEIGHBOURS_SAY * (mean_of_neighbours @ own - own))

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
