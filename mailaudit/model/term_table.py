"""A number for each term and topic."""

import numpy as np
import scipy.sparse as sp


class TermTable:
    """Changes are kept apart from the settled part, which may be large, and mapped from a file.

    They have a row only for each term that has changed, so their cost does not grow with the vocabulary.
    """

    def __init__(self, settled: sp.csr_array) -> None:
        self._begin(settled)

    def _begin(self, settled: sp.csr_array) -> None:
        self._settled, self._changes = settled, sp.csr_array((1, settled.shape[1]), dtype=np.float32)
        # By term: its row of the changes. Row 0 stays empty.
        self._row_of = np.zeros(settled.shape[0], np.int32)

    def add(self, terms: sp.csr_array, by_topic: sp.csr_array) -> None:
        """terms: (messages, terms). by_topic: (messages, topics)."""
        new, (rows, topics) = np.unique(terms.indices[self._row_of[terms.indices] == 0]), self._changes.shape
        self._row_of[new] = rows + np.arange(len(new))
        self._changes.resize((rows + len(new), topics))
        self._changes += self._by_row(terms).T.tocsr() @ by_topic

    def widen(self, topics: int) -> None:
        if topics > self._settled.shape[1]:
            self._settled, self._changes = (
                sp.csr_array((table.data, table.indices, table.indptr), (table.shape[0], topics))
                for table in (self._settled, self._changes)
            )

    def of(self, terms: np.ndarray) -> np.ndarray:
        """(terms, topics)"""
        rows = self._settled[terms].toarray(order="C")
        return rows + self._changes[self._row_of[terms]].toarray() if self._changes.nnz else rows

    def times(self, terms: sp.csr_array) -> np.ndarray:
        """(messages, topics)"""
        product = (terms @ self._settled).toarray()
        return product + (self._by_row(terms) @ self._changes).toarray() if self._changes.nnz else product

    def settle(self) -> sp.csr_array:
        """Returns the whole table."""
        if self._changes.nnz:
            self._begin(self._settled + self._changes[self._row_of])
        return self._settled

    def _by_row(self, terms: sp.csr_array) -> sp.csr_array:
        cells = (terms.data, self._row_of[terms.indices], terms.indptr)
        return sp.csr_array(cells, (terms.shape[0], self._changes.shape[0]))
