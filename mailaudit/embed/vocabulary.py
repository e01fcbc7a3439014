"""Counting terms, with a vocabulary that grows as mail arrives."""

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import scipy.sparse as sp

# Column 0 is in no document: it takes the weight of terms that the vocabulary lacks.
UNKNOWN = "?"


class Vocabulary:
    """Gives each term a column, in order of first sight. Terms hold no line breaks."""

    def __init__(self, terms: Iterable[str] = (UNKNOWN,)) -> None:
        self._columns: defaultdict[str, int] = defaultdict(None, zip(terms, itertools.count()))
        # Not the dict's own __len__: that cycle would keep every vocabulary until the rare collection of garbage.
        self._columns.default_factory = itertools.count(len(self._columns)).__next__

    def __len__(self) -> int:
        return len(self._columns)

    @property
    def terms(self) -> list[str]:
        return list(self._columns)

    def sequences(self, documents: Iterable[list[str]], *, grow: bool = True) -> sp.csr_array:
        """Each row lists a document's terms in order, with repeats. Without grow, unknown terms are left out."""
        columns, ends = array("i"), array("i", [0])
        for document in documents:
            known = document if grow else filter(self._columns.__contains__, document)
            columns.extend(map(self._columns.__getitem__, known))
            ends.append(len(columns))
        ones = np.ones(len(columns), np.float32)
        return sp.csr_array((ones, np.array(columns), np.array(ends)), shape=(len(ends) - 1, len(self)))

    def marks(self) -> np.ndarray:
        """The first byte of each term."""
        return np.array([term.encode()[0] for term in self._columns], np.uint8)


def counted(sequences: sp.csr_array) -> sp.csr_array:
    counts = sequences.copy()
    counts.sum_duplicates()
    return counts


def commonest_columns(counts: sp.csr_array, most: int) -> np.ndarray:
    """Terms of a single document link nothing, and are left out."""
    frequency = document_frequency(counts)
    return np.sort(np.argsort(-frequency, kind="stable")[: min(most, np.count_nonzero(frequency > 1))])


def document_frequency(counts: sp.csr_array) -> np.ndarray:
    return np.bincount(counts.indices, minlength=counts.shape[1])


def inverse_frequency(counts: sp.csr_array) -> np.ndarray:
    return rarity(document_frequency(counts), counts.shape[0])


def rarity(frequencies: np.ndarray, documents: int) -> np.ndarray:
    return (1 + np.log((1 + documents) / (1 + frequencies))).astype(np.float32)
