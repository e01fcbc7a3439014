"""Strays that resemble each other ask for a folder of their own."""

import numpy as np
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

from mailaudit.model.corpus import Corpus

# A message this doubtful joins a group that has a reported stray in it.
JOINS_FROM = 0.3
ALIKE_FROM = 0.5
SMALLEST_GROUP = 3


def stray_groups(corpus: Corpus, stray_chance: np.ndarray, reported: np.ndarray) -> list[np.ndarray]:
    """Groups of placements, the largest first. Both arguments are by placement."""
    doubtful = np.flatnonzero((stray_chance >= JOINS_FROM) | reported)
    rows, position = np.unique(corpus.rows[doubtful], return_inverse=True)
    near, cosines = (part[rows] for part in corpus.neighbours)
    source, rank = np.nonzero(np.isin(near, rows) & (cosines >= ALIKE_FROM))
    links = sp.coo_array((np.ones(len(source)), (source, np.searchsorted(rows, near[source, rank]))), (len(rows),) * 2)
    component = connected_components(links, directed=False)[1][position]
    groups = [doubtful[component == row] for row in np.unique(component[reported[doubtful]])]
    # One thread is a conversation, not yet a subject.
    wanted = [
        group
        for group in groups
        if len(set(corpus.rows[group])) >= SMALLEST_GROUP and len(set(corpus.mail.threads[corpus.rows[group]])) > 1
    ]
    return sorted(wanted, key=len, reverse=True)
