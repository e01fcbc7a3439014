"""Messages as sparse unit vectors, with weights learnt from a sample."""

from collections.abc import Iterable, Sequence

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.phrases import Phrasebook
from mailaudit.embed.recipe import MAIL
from mailaudit.embed.vocabulary import Vocabulary, counted, document_frequency
from mailaudit.mail.boilerplate import find_boilerplate
from mailaudit.mail.message import Message

# Even a term that every message has says a little: it may be all that a series of notices has.
_LEAST_RARITY = 0.3
_BLOCK_CELLS = 2 << 20


class SparseSpace:
    def __init__(self, sample: Sequence[Message]) -> None:
        self._book = Phrasebook({}, find_boilerplate(message.text for message in sample))
        self._vocabulary = Vocabulary()
        counts = counted(self._vocabulary.sequences(map(self._terms, sample)))
        frequency = document_frequency(counts)
        self._rarity = (np.log(len(sample) / np.maximum(frequency, 1)) + _LEAST_RARITY) * (frequency > 1)
        self._shared, self._marks = np.flatnonzero(frequency > 1), self._vocabulary.marks()
        self.sample = self._weighed(counts)

    def vectors(self, messages: Iterable[Message]) -> sp.csr_array:
        return self._weighed(counted(self._vocabulary.sequences(map(self._terms, messages), grow=False)))

    def _weighed(self, counts: sp.csr_array) -> sp.csr_array:
        return MAIL.weigh(counts, self._rarity, self._marks)[:, self._shared]

    def _terms(self, message: Message) -> list[str]:
        return MAIL.terms(message, self._book)


def nearest(
    queries: sp.csr_array, items: sp.csr_array, count: int, threads: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each query some rows of items, in no order, and their cosines.

    threads: given if the queries are the items. One conversation then counts half, so that it does not stand alone.
    """
    count, step, transposed = min(count, items.shape[0]), max(1, _BLOCK_CELLS // items.shape[0]), items.T.tocsr()
    rows, cosines = [], []
    for start in range(0, queries.shape[0], step):
        block = (queries[start : start + step] @ transposed).toarray()
        if threads is not None:
            block[threads[start : start + step, None] == threads] /= 2
            np.fill_diagonal(block[:, start:], 0)
        rows.append(np.argpartition(-block, count - 1, axis=1)[:, :count].copy())
        cosines.append(np.take_along_axis(block, rows[-1], 1))
    return np.vstack(rows), np.vstack(cosines)


def membership(labels: np.ndarray, groups: int) -> sp.csr_array:
    """(items, groups). A negative label is in none."""
    rows = np.flatnonzero(labels >= 0)
    return sp.csr_array((np.ones(len(rows), np.float32), (rows, labels[rows])), shape=(len(labels), groups))
