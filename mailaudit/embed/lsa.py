"""Latent semantic analysis: documents and terms in one unit space."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.nearest import unit_rows
from mailaudit.embed.vocabulary import document_frequency

MAX_TERMS = 60_000


@dataclass(frozen=True)
class Lsa:
    columns: np.ndarray  # (terms,) the vocabulary's columns that the space knows
    axes: np.ndarray  # (terms, dimensions)
    strengths: np.ndarray  # (dimensions,) singular values

    @classmethod
    def fit(cls, weights: sp.csr_array, dimensions: int) -> "Lsa":
        """weights: (documents, vocabulary). Terms of a single document link nothing, and are left out."""
        from sklearn.utils.extmath import randomized_svd

        frequency = document_frequency(weights)
        columns = np.sort(np.argsort(-frequency, kind="stable")[: min(MAX_TERMS, int((frequency > 1).sum()))])
        rank = min(dimensions, len(columns), weights.shape[0])
        if rank == 0:
            return cls(columns, np.zeros((0, 1), np.float32), np.zeros(1, np.float32))
        _, strengths, axes = randomized_svd(weights[:, columns], rank, n_iter=4, random_state=0)
        return cls(columns, np.ascontiguousarray(axes.T, np.float32), strengths.astype(np.float32))

    def embed(self, weights: sp.csr_array) -> np.ndarray:
        """Unit vectors for any documents, fitted on or not; zeros for those with no known term."""
        return unit_rows(weights[:, self.columns] @ self.axes)

    def term_vectors(self) -> np.ndarray:
        return unit_rows(self.axes * self.strengths)
