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
        self._columns.default_factory = self._columns.__len__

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

    def adopt(self, terms: list[str], sequences: sp.csr_array) -> sp.csr_array:
        """Sequences that were made with another vocabulary, in this one's columns."""
        columns = np.fromiter(map(self._columns.__getitem__, terms), np.int32, len(terms))
        return sp.csr_array(
            (sequences.data, columns[sequences.indices], sequences.indptr), (sequences.shape[0], len(self))
        )

    def column(self, term: str) -> int | None:
        return self._columns.get(term)

    def marks(self) -> np.ndarray:
        """The first byte of each term."""
        joined = self.to_array()
        return joined[np.append(0, np.flatnonzero(joined == ord("\n")) + 1)[: len(self)]]

    def to_array(self) -> np.ndarray:
        return np.frombuffer("\n".join(self._columns).encode(), np.uint8)

    @classmethod
    def from_array(cls, stored: np.ndarray) -> "Vocabulary":
        return cls(stored.tobytes().decode().split("\n"))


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


def widened(counts: sp.csr_array, columns: int) -> sp.csr_array:
    return sp.csr_array((counts.data, counts.indices, counts.indptr), shape=(counts.shape[0], columns))


def inverse_frequency(counts: sp.csr_array) -> np.ndarray:
    return (1 + np.log((1 + counts.shape[0]) / (1 + document_frequency(counts)))).astype(np.float32)
