"""The Louvain method (Blondel et al., 2008), with half of the nodes moving at a time so that it runs on arrays.

networkx finds equally good communities, in eleven times as long for 4,000 messages.
"""

import numpy as np
import scipy.sparse as sp

from mailaudit.proposer.space import membership

_SWEEPS = 30


def communities(graph: sp.csr_array, resolution: float) -> np.ndarray:
    """A label for each node of a symmetric graph. A higher resolution gives smaller communities."""
    random, labels = np.random.default_rng(0), np.arange(graph.shape[0])
    while graph.sum():
        found, joined = np.unique(_local_moves(graph, resolution, random), return_inverse=True)
        if len(found) == graph.shape[0]:
            break
        members = membership(joined, len(found))
        labels, graph = joined[labels], sp.csr_array(members.T @ graph @ members)
    return labels


def _local_moves(graph: sp.csr_array, resolution: float, random: np.random.Generator) -> np.ndarray:
    size, degrees = graph.shape[0], graph.sum(axis=1)
    labels, others = np.arange(size), graph - sp.diags_array(graph.diagonal())
    pull = resolution * degrees / degrees.sum()
    for _ in range(_SWEEPS):
        totals, links = np.bincount(labels, degrees, size), (others @ membership(labels, size)).tocoo()
        is_own = links.col == labels[links.row]
        gains = links.data - pull[links.row] * (totals[links.col] - is_own * degrees[links.row])
        staying = -pull * (totals[labels] - degrees)
        staying[links.row[is_own]] = gains[is_own]
        better = np.flatnonzero(gains > staying[links.row] + 1e-6)
        if not len(better):
            break
        better = better[(random.random(size) < 0.5)[links.row[better]]]
        better = better[np.argsort(-gains[better], kind="stable")]
        nodes, best = np.unique(links.row[better], return_index=True)
        labels[nodes] = links.col[better[best]]
    return labels
