"""H-NMF and R-NMF: Barrett, Kingan, Ortan and Seshadri, "A Lightweight Yet Robust Approach to Textual Anomaly
Detection", TRAC 2022.

Both fit A ≈ WH + Z, where few rows of Z are not zero. Given W and H, row i of A − Z is s·A_i + (1 − s)·W_i H, with
s = min(1, α / ‖A_i − W_i H‖), so neither Z nor any other documents × terms matrix is ever formed.
"""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.extmath import row_norms
from sklearn.utils.validation import check_non_negative, validate_data

_SHARED_DOC = """
    max_iter : int, default=40
        Passes of hierarchical alternating least squares.
    tol : float, default=1e-5
        Stop once a pass changes the objective by less than this share.
    random_state : int, RandomState instance or None, default=None

    Attributes
    ----------
    outlier_scores_ : ndarray of shape (n_documents,)
        The length of each row's residual; higher is more outlying. The paper's score, ‖Z_i‖, is this less alpha
        and cut off at 0, which has the same order but ties most rows.
    components_ : ndarray of shape (n_components, n_terms)
        H, the topics.
    coefficients_ : ndarray of shape (n_documents, n_components)
        W, each document's share of the topics.
    objective_ : list of float
        ½‖A − WH − Z‖² + α Σ‖Z_i‖ + β‖W‖₁ after each pass.
    n_iter_ : int
    """


class _OutlierNMF(BaseEstimator):
    n_components: int
    alpha: float
    max_iter: int
    tol: float
    random_state: Any

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags

    def _sparsity(self) -> float:
        return 0.0

    def _row_weights(self, errors: np.ndarray) -> np.ndarray:
        return np.ones(len(errors))

    def fit(self, X: Any, y: Any = None) -> Self:
        """X: non-negative array or sparse array of shape (n_documents, n_terms). y is ignored."""
        check_scalar(self.n_components, "n_components", Integral, min_val=1)
        check_scalar(self.alpha, "alpha", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.max_iter, "max_iter", Integral, min_val=1)
        check_scalar(self.tol, "tol", Real, min_val=0)
        beta = self._sparsity()
        A = validate_data(self, X, accept_sparse="csr", dtype=np.float64)
        check_non_negative(A, type(self).__name__)
        W, H = self._start(A)
        squares, explained = row_norms(A, squared=True), A @ H.T
        # The first pass is plain NMF: residuals from a random start say nothing about who is an outlier.
        kept, weights = np.ones(len(W)), np.ones(len(W))
        self.objective_: list[float] = []
        for _ in range(self.max_iter):
            filler, before = (1 - kept)[:, None] * W, H.copy()
            _update(W.T, (kept[:, None] * explained + filler @ (H @ H.T)).T - beta, H @ H.T)
            weighted = weights[:, None] * W
            _update(H, (A.T @ (kept[:, None] * weighted)).T + (weighted.T @ filler) @ before, weighted.T @ W)
            explained = A @ H.T
            residuals = np.sqrt(np.maximum(squares + np.einsum("ij,ij->i", W, W @ (H @ H.T) - 2 * explained), 0))
            errors = np.minimum(residuals, self.alpha)
            kept, weights = self.alpha / np.maximum(residuals, self.alpha), self._row_weights(errors)
            self.objective_.append(float((errors**2 / 2 + self.alpha * (residuals - errors)).sum() + beta * W.sum()))
            if (
                len(self.objective_) > 1
                and abs(self.objective_[-2] - self.objective_[-1]) < self.tol * self.objective_[-2]
            ):
                break
        self.coefficients_, self.components_, self.outlier_scores_, self.n_iter_ = W, H, residuals, len(self.objective_)
        return self

    def _start(self, A: Any) -> tuple[np.ndarray, np.ndarray]:
        """Each topic starts as the mean of a random part of the documents, so none starts at an outlier."""
        parts = check_random_state(self.random_state).exponential(size=(A.shape[0], self.n_components)) ** 2
        H = (A.T @ parts).T
        lengths = np.linalg.norm(H, axis=1, keepdims=True)
        H = np.ascontiguousarray(H / np.where(lengths > 0, lengths, 1))
        return (A @ H.T) * parts / parts.sum(axis=1, keepdims=True), H


def _update(factor: np.ndarray, target: np.ndarray, gram: np.ndarray) -> None:
    """One HALS sweep: each row of the factor in turn is set to its exact non-negative best."""
    for topic in np.flatnonzero(gram.diagonal() > 1e-12):
        factor[topic] = np.maximum(factor[topic] + (target[topic] - gram[topic] @ factor) / gram[topic, topic], 0)


class HNMF(_OutlierNMF):
    __doc__ = f"""Finds the documents that a few topics leave unexplained, by least squares with sparse coefficients.

    Parameters
    ----------
    n_components : int, default=4
        Keep it low: a spare topic learns the outliers' own subject.
    alpha : float, default=0.5
        The length of residual beyond which a row pulls no harder. The default suits rows of length 1.
    beta : float, default=0.0
        The penalty on the sum of the coefficients.{_SHARED_DOC}"""

    def __init__(
        self,
        n_components: int = 4,
        *,
        alpha: float = 0.5,
        beta: float = 0.0,
        max_iter: int = 40,
        tol: float = 1e-5,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.beta = beta
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _sparsity(self) -> float:
        return check_scalar(self.beta, "beta", Real, min_val=0)


class RNMF(_OutlierNMF):
    __doc__ = f"""Finds the documents that a few topics leave unexplained, with a correntropy loss.

    Each row's squared error e is weighted by exp(−e / 2σ²), where 2σ² is the mean of e, so objective_ need not fall.

    Parameters
    ----------
    n_components : int, default=4
        Keep it low: a spare topic learns the outliers' own subject.
    alpha : float, default=0.5
        The length of residual beyond which a row pulls no harder. The default suits rows of length 1.{_SHARED_DOC}"""

    def __init__(
        self,
        n_components: int = 4,
        *,
        alpha: float = 0.5,
        max_iter: int = 40,
        tol: float = 1e-5,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.alpha = alpha
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _row_weights(self, errors: np.ndarray) -> np.ndarray:
        return np.exp(-(errors**2) / max(np.mean(errors**2), 1e-12))
