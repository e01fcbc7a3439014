"""A number for each term and topic."""

import numpy as np
import scipy.sparse as sp


class TermTable:
    """Changes are kept apart from the settled part, which may be large, and mapped from a file."""

    def __init__(self, settled: sp.csr_array) -> None:
        self._settled, self._changes = settled, sp.csr_array(settled.shape, dtype=np.float32)

    def add(self, terms: sp.csr_array, by_topic: sp.csr_array) -> sp.csr_array:
        """terms: (messages, terms). by_topic: (messages, topics). Returns what it added."""
        change = terms.T.tocsr() @ by_topic
        self._changes += change
        return change

    def widen(self, topics: int) -> None:
        if topics > self._settled.shape[1]:
            self._settled, self._changes = (
                sp.csr_array((table.data, table.indices, table.indptr), (table.shape[0], topics))
                for table in (self._settled, self._changes)
            )

    def of(self, terms: np.ndarray) -> np.ndarray:
        """(terms, topics)"""
        rows = self._settled[terms].toarray(order="C")
        return rows + self._changes[terms].toarray() if self._changes.nnz else rows

    def times(self, terms: sp.csr_array) -> np.ndarray:
        """(messages, topics)"""
        return (terms @ self._settled).toarray() + (terms @ self._changes).toarray()

    def settle(self) -> sp.csr_array:
        """Returns the whole table."""
        if self._changes.nnz:
            self._settled += self._changes
            self._changes = sp.csr_array(self._settled.shape, dtype=np.float32)
        return self._settled
