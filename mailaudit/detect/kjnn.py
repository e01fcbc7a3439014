"""kj-Nearest Neighbours."""

from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import scipy.sparse as sp
from scipy.special import entr
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_scalar
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from mailaudit.detect.representativeness import representativeness
from mailaudit.embed.nearest import ABSENT, nearest, unit_rows


class KJNN(BaseEstimator):
    """Finds misclassified (Type M) and out-of-distribution (Type O) documents in a set of folders.

    Fouché, Meng, Guo, Zhuang, Böhm and Han, "Mining Text Outliers in Document Directories", ICDM 2020.

    Parameters
    ----------
    k : int, default=30
        How many nearest documents vote.
    j : int, default=30
        How many nearest phrases give a voter its relevance.
    p : float, default=0.9
        Documents whose entropy is above this quantile are Type O.
    entropy_gate : bool, default=True
        Whether Type O documents are kept out of Type M. False is the paper's ablation A2; j=0 is its A1.
    use_neighbours : bool, default=True
        False is A3: each class is scored by the document's own nearest phrases.
    weighted : bool, default=True
        Whether votes and phrases are weighted by similarity. False is A4.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    representativeness_ : sparse array of shape (n_classes, n_phrases)
    relevance_ : ndarray of shape (n_documents,)
        The weight of each document's vote.
    neighbours_ : ndarray of shape (n_documents, k)
    class_scores_ : sparse array of shape (n_documents, n_classes)
    predicted_ : ndarray of shape (n_documents,)
        The class with the best score.
    outlier_scores_ : ndarray of shape (n_documents,)
        The entropy of the class scores. Higher is more likely to belong in no class.
    misfile_scores_ : ndarray of shape (n_documents,)
        Higher is more likely to belong in another class: 1 / (1 + entropy) where the predicted class is not
        the given one, and otherwise minus the given class's share of the scores.
    threshold_ : float
        The p quantile of the entropy.
    type_m_, type_o_ : ndarray of bool, shape (n_documents,)
    """

    def __init__(
        self,
        *,
        k: int = 30,
        j: int = 30,
        p: float = 0.9,
        entropy_gate: bool = True,
        use_neighbours: bool = True,
        weighted: bool = True,
    ) -> None:
        self.k = k
        self.j = j
        self.p = p
        self.entropy_gate = entropy_gate
        self.use_neighbours = use_neighbours
        self.weighted = weighted

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        phrase_vectors: Any = None,
        phrase_counts: Any = None,
        integrity: Any = None,
        neighbours: Any = None,
    ) -> Self:
        """Score the documents.

        Parameters
        ----------
        X : array of shape (n_documents, n_dimensions)
            Document vectors; they are scaled to length 1.
        y : array of shape (n_documents,)
            Each document's class, which may be wrong.
        phrase_vectors : array of shape (n_phrases, n_dimensions)
            Phrases in the same space as X. Without phrases every vote has relevance 1.
        phrase_counts : array or sparse array of shape (n_documents, n_phrases)
        integrity : array of shape (n_phrases,), default 1
        neighbours : int array of shape (n_documents, k or more), optional
            Each document's nearest other documents, nearest first, from an index of your own; -1 pads a
            short list. By default they are found by exact search.
        """
        check_scalar(self.k, "k", Integral, min_val=1)
        check_scalar(self.j, "j", Integral, min_val=0)
        check_scalar(self.p, "p", Real, min_val=0, max_val=1)
        X, y = validate_data(self, X, y, dtype=[np.float64, np.float32], ensure_min_samples=2)
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("kj-NN compares classes, but y holds only one class.")
        X = unit_rows(X)
        closeness = self._read_phrases(X, labels, phrase_vectors, phrase_counts, integrity)
        self.neighbours_ = self._voters(X, neighbours)
        if closeness is None and not self.use_neighbours:
            raise ValueError("Without neighbours, documents are scored by their phrases: give some, and j > 0.")
        self.relevance_ = np.ones(len(X)) if closeness is None else self._relevance(closeness, labels)
        if closeness is None or self.use_neighbours:
            self.class_scores_ = self._votes(X, labels, self.neighbours_)
        else:
            self.class_scores_ = closeness @ self.representativeness_.T
        self._decide(labels)
        return self

    def explain(self, document: int, n_phrases: int = 10) -> tuple[np.ndarray, np.ndarray]:
        """The rows of a document's nearest documents, and the columns of the phrases that are most representative of
        it and them, taken as one class against all the rest. Both are best first."""
        check_is_fitted(self)
        check_scalar(document, "document", Integral, min_val=0, max_val=len(self.neighbours_) - 1)
        near = self.neighbours_[document][self.neighbours_[document] != ABSENT]
        if self._counts is None:
            return near, np.zeros(0, int)
        outside = np.ones(len(self.neighbours_), int)
        outside[[document, *near]] = 0
        standing = representativeness(self._counts, outside, 2, self._integrity)[[0]]
        return near, standing.indices[np.argsort(-standing.data, kind="stable")[:n_phrases]]

    def _relevance(self, closeness: sp.csr_array, labels: np.ndarray) -> np.ndarray:
        standing = self.representativeness_[np.repeat(labels, np.diff(closeness.indptr)), closeness.indices]
        return (closeness.data * standing).reshape(len(labels), -1).sum(axis=1)

    def _read_phrases(
        self, X: np.ndarray, labels: np.ndarray, vectors: Any, counts: Any, integrity: Any
    ) -> sp.csr_array | None:
        """(documents, phrases): the weight of each document's j nearest. None if there are none."""
        self._counts = self._integrity = None
        if (vectors is None) != (counts is None):
            raise ValueError("Give phrase_vectors and phrase_counts together, or neither.")
        if vectors is None:
            self.representativeness_ = sp.csr_array((len(self.classes_), 0))
            return None
        vectors = unit_rows(check_array(vectors, dtype=X.dtype, input_name="phrase_vectors"))
        counts = sp.csr_array(check_array(counts, accept_sparse="csr", input_name="phrase_counts"))
        check_non_negative(counts, "KJNN (phrase_counts)")
        _check_shape("phrase_vectors", vectors, (len(vectors), X.shape[1]))
        _check_shape("phrase_counts", counts, (len(X), len(vectors)))
        if integrity is not None:
            integrity = check_array(integrity, ensure_2d=False, input_name="integrity")
            _check_shape("integrity", integrity, (len(vectors),))
            if integrity.min() < 0 or integrity.max() > 1:
                raise ValueError("integrity must be between 0 and 1.")
        self.representativeness_ = representativeness(counts, labels, len(self.classes_), integrity)
        self._counts, self._integrity = counts, integrity
        if self.j == 0:
            return None
        rows, cosines = nearest(X, vectors, min(self.j, len(vectors)))
        ends = np.arange(0, rows.size + 1, rows.shape[1])
        return sp.csr_array((self._weight(cosines).ravel(), rows.ravel(), ends), shape=counts.shape)

    def _voters(self, X: np.ndarray, neighbours: Any) -> np.ndarray:
        own = np.arange(len(X))
        if neighbours is None:
            return nearest(X, X, min(self.k, len(X) - 1), own).rows
        rows = check_array(neighbours, dtype=np.int64, input_name="neighbours")[:, : self.k]
        _check_shape("neighbours", rows, (len(X), rows.shape[1]))
        if rows.min() < ABSENT or rows.max() >= len(X) or (rows == own[:, None]).any():
            raise ValueError("neighbours must name other rows of X; drop each document from its own list.")
        return rows

    def _weight(self, cosines: np.ndarray) -> np.ndarray:
        return (cosines + 1) / 2 if self.weighted else np.ones_like(cosines)

    def _votes(self, X: np.ndarray, labels: np.ndarray, voters: np.ndarray) -> sp.csr_array:
        cosines = np.column_stack([np.einsum("ij,ij->i", X, X[column]) for column in voters.T])
        present = voters != ABSENT
        weights = (self._weight(cosines) * self.relevance_[voters])[present]
        cells = (np.nonzero(present)[0], labels[voters[present]])
        return sp.csr_array((weights, cells), shape=(len(X), len(self.classes_)))

    def _decide(self, labels: np.ndarray) -> None:
        total = self.class_scores_.sum(axis=1)
        voted = total > 0
        shares = sp.csr_array(self.class_scores_.multiply(1 / np.where(voted, total, 1)[:, None]))
        terms = sp.csr_array((entr(shares.data), shares.indices, shares.indptr), shape=shares.shape)
        # With no vote at all, every class is as likely as any other.
        entropy = np.where(voted, terms.sum(axis=1), np.log(len(self.classes_)))
        best = np.where(voted, shares.argmax(axis=1), labels)
        self.predicted_ = self.classes_[best]
        self.outlier_scores_ = entropy
        self.misfile_scores_ = np.where(best != labels, 1 / (1 + entropy), -shares[np.arange(len(labels)), labels])
        self.threshold_ = float(np.quantile(entropy, self.p))
        self.type_o_ = entropy > self.threshold_
        self.type_m_ = (best != labels) & ~(self.type_o_ & bool(self.entropy_gate))


def _check_shape(name: str, array: Any, expected: tuple[int, ...]) -> None:
    if array.shape != expected:
        raise ValueError(f"{name} has shape {array.shape}, but {expected} is needed.")
