"""Phrase mining and JoSE for use from Python, on plain texts."""

from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted

from mailaudit.embed.phrases import Phrasebook, mine
from mailaudit.embed.vocabulary import Vocabulary, counted
from mailaudit.mail.boilerplate import find_boilerplate, split_off
from mailaudit.mail.terms import tokens


class PhraseMiner(TransformerMixin, BaseEstimator):
    """Finds the phrases of a collection, and cuts texts into phrases and single words.

    Parameters
    ----------
    min_count : int, default=4
        How many texts must use a phrase.
    max_words : int, default=4
    min_integrity : float, default=0.35
    keep_words : bool, default=False
        Whether a phrase's words stay in the output too. That embeds better than the phrase alone.

    Attributes
    ----------
    integrity_ : dict of str to float
        The phrases of several words. Higher, up to 1, is more surely a unit of meaning. Single words count as 1.
    """

    def __init__(
        self, *, min_count: int = 4, max_words: int = 4, min_integrity: float = 0.35, keep_words: bool = False
    ) -> None:
        self.min_count = min_count
        self.max_words = max_words
        self.min_integrity = min_integrity
        self.keep_words = keep_words

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        """X: n_documents texts."""
        check_scalar(self.min_count, "min_count", Integral, min_val=2)
        check_scalar(self.max_words, "max_words", Integral, min_val=1)
        check_scalar(self.min_integrity, "min_integrity", Real, min_val=0, max_val=1, include_boundaries="right")
        texts = _listed(X, str)
        boilerplate = find_boilerplate(texts)
        written = [tokens(split_off(text, boilerplate)[0]) for text in texts]
        self.integrity_ = mine(written, self.min_count, self.max_words, self.min_integrity)
        self._book = Phrasebook(self.integrity_, boilerplate)
        return self

    def transform(self, X: Iterable[str]) -> list[list[str]]:
        """For each text its phrases and words in order, without stop words and signatures."""
        check_is_fitted(self)
        return [
            self._book.segment(tokens(split_off(text, self._book.boilerplate)[0]), keep_words=self.keep_words)
            for text in _listed(X, str)
        ]


class JoSE(BaseEstimator):
    """Embeds documents and phrases on one sphere. Needs the `jose` extra.

    Meng et al., "Spherical Text Embedding", NeurIPS 2019. Its threads share vectors without locks, so runs with the
    same random_state differ a little unless NUMBA_NUM_THREADS is 1.

    Parameters
    ----------
    n_components : int, default=100
    n_passes : int, default=10
    random_state : int, RandomState instance or None, default=None

    Attributes
    ----------
    embedding_ : ndarray of shape (n_documents, n_components)
        Unit rows; zeros for a document none of whose phrases is in another.
    phrases_ : list of n_phrases str
    phrase_vectors_ : ndarray of shape (n_phrases, n_components)
    phrase_counts_ : sparse array of shape (n_documents, n_phrases)
    """

    def __init__(self, n_components: int = 100, *, n_passes: int = 10, random_state: Any = None) -> None:
        self.n_components = n_components
        self.n_passes = n_passes
        self.random_state = random_state

    def fit(self, X: Iterable[list[str]], y: Any = None) -> Self:
        """X: for each document its phrases in order, as from PhraseMiner."""
        from mailaudit.embed.jose import Jose  # noqa: PLC0415 (an extra)

        check_scalar(self.n_components, "n_components", Integral, min_val=2)
        check_scalar(self.n_passes, "n_passes", Integral, min_val=1)
        self._vocabulary = Vocabulary()
        sequences = self._vocabulary.sequences(_listed(X, list))
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        self._jose, self.embedding_ = Jose.train(sequences, self.n_components, self.n_passes, rng)
        terms = self._vocabulary.terms
        self.phrases_ = [terms[column] for column in self._jose.columns]
        self.phrase_vectors_, self.phrase_counts_ = self._jose.centres, counted(sequences)[:, self._jose.columns]
        return self

    def fit_transform(self, X: Iterable[list[str]], y: Any = None) -> np.ndarray:
        return self.fit(X).embedding_

    def transform(self, X: Iterable[list[str]]) -> np.ndarray:
        """Folds new documents in. Returns (n_documents, n_components)."""
        check_is_fitted(self)
        return self._jose.fold_in(self._vocabulary.sequences(_listed(X, list), grow=False))


def _listed(documents: Iterable[Any], kind: type) -> list[Any]:
    listed = [] if isinstance(documents, str) else list(documents)
    if not listed or not all(isinstance(document, kind) for document in listed):
        raise ValueError(f"X must hold at least one document, and each as a {kind.__name__}.")
    return listed
