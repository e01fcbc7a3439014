"""What does not fit within one collection, with no rank to choose."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mailaudit.detect.nmf import RNMF

RANKS = (2, 3, 4, 6, 8)
# Fewer documents than this for each topic, and a topic may be spent on the outliers themselves.
DOCUMENTS_A_TOPIC = 25


@dataclass(frozen=True)
class Misfits:
    weights: sp.csr_array
    models: list[RNMF]

    @property
    def scores(self) -> np.ndarray:
        """The mean over the ranks of the share that is left unexplained, from 0 to 1."""
        return np.mean([model.outlier_scores_**2 for model in self.models], axis=0)

    def unexplained(self, row: int) -> np.ndarray:
        """The row's columns, by how far the topics fall short of them."""
        own = self.weights[[row]]
        expected = np.mean(
            [model.coefficients_[row] @ model.components_[:, own.indices] for model in self.models], axis=0
        )
        return own.indices[np.argsort(expected - own.data, kind="stable")[: np.count_nonzero(own.data > 2 * expected)]]


def find_misfits(weights: sp.csr_array) -> Misfits:
    """weights: TF-IDF rows of length 1, so that length does not count."""
    ranks = [rank for rank in RANKS if rank * DOCUMENTS_A_TOPIC <= weights.shape[0]] or [1]
    return Misfits(weights, [RNMF(rank, random_state=rank).fit(weights) for rank in ranks])
