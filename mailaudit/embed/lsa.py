"""Latent semantic analysis: documents and terms in one unit space."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mailaudit.config import Embedding
from mailaudit.embed.base import Documents, Shape
from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.nearest import unit_rows
from mailaudit.embed.ragged import in_blocks, in_columns, narrowed
from mailaudit.embed.vocabulary import commonest_columns

MAX_TERMS = 60_000
POWER_ITERATIONS = 2
_SLAB = 67


@dataclass(frozen=True)
class Lsa:
    columns: np.ndarray
    axes: np.ndarray  # (columns, dimensions)
    strengths: np.ndarray  # (dimensions,) singular values

    @classmethod
    def fit(cls, documents: Documents, shape: Shape, settings: Embedding) -> tuple["Lsa", np.ndarray]:
        columns = commonest_columns(documents.weights, MAX_TERMS)
        if len(columns):
            axes, strengths = _leading_axes(documents.weights[:, columns], shape.dimensions)
            lsa = cls(columns, axes * strengths**shape.emphasis if shape.emphasis else axes, strengths)
        else:
            lsa = cls(columns, np.zeros((0, 1), np.float32), np.zeros(1, np.float32))
        return lsa, lsa.embed(documents)

    @classmethod
    def restore(cls, arrays: Mapping[str, np.ndarray], settings: Embedding) -> "Lsa":
        return cls(**arrays)

    def arrays(self) -> dict[str, np.ndarray]:
        return vars(self)

    def embed(self, documents: Documents) -> np.ndarray:
        weights, axes = documents.weights, self.axes
        if weights.nnz < len(axes):
            # For a few messages, only the axes of their terms are read.
            own, used = narrowed(in_columns(weights, self.columns))
            return unit_rows(own @ axes[used].astype(np.float32))
        weights = weights[:, self.columns].tocsc()
        return unit_rows(_by_slabs(lambda slab: weights @ slab, axes, weights.shape[0]))

    def term_vectors(self, terms: Sequence[str]) -> np.ndarray:
        return unit_rows(self.axes * self.strengths)


def _by_slabs(multiply: Callable[[np.ndarray], np.ndarray], dense: np.ndarray, rows: int) -> np.ndarray:
    """A few columns at a time stay in the processor's cache, and let all cores work."""
    product = np.empty((rows, dense.shape[1]), np.float32)

    def fill(first: int) -> None:
        slab = slice(first, first + _SLAB)
        product[:, slab] = multiply(np.ascontiguousarray(dense[:, slab], np.float32))

    on_all_cores(fill, range(0, dense.shape[1], _SLAB))
    return product


def _leading_axes(weights: sp.csr_array, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
    """Randomised SVD (Halko et al., 2011). It works through small Gram matrices, which is several times as fast as
    scikit-learn's LU and QR steps, and accurate enough for the leading axes."""
    transposed = weights.T.tocsr()
    basis = np.random.default_rng(0).standard_normal((weights.shape[0], dimensions + 10), np.float32)
    for _ in range(POWER_ITERATIONS + 1):
        basis = _orthonormal(_by_slabs(lambda slab: transposed.T @ (transposed @ slab), basis, len(basis)))[0]
    axes, strengths = _orthonormal(_by_slabs(lambda slab: transposed @ slab, basis, weights.shape[1]))
    return np.ascontiguousarray(axes[:, :dimensions]), strengths[:dimensions]


def _orthonormal(tall: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The left singular vectors and their values, largest first, without those lost in rounding."""
    blocks = in_blocks(tall, 4096)
    gram = sum(on_all_cores(lambda block: (wide := block.astype(np.float64)).T @ wide, blocks))
    squares, rotation = np.linalg.eigh(gram)
    kept = np.flatnonzero(squares > 1e-11 * squares[-1])[::-1]
    values = np.sqrt(squares[kept])
    return tall @ (rotation[:, kept] / values).astype(np.float32), values.astype(np.float32)
