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
# A matter has its season, so this share of a likeness fades with the time between two messages.
FADING, FADING_DAYS = 0.5, 45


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


def neighbours(vectors: sp.csr_array, threads: np.ndarray, days: np.ndarray, count: int) -> sp.csr_array:
    """Each message's likeness to its nearest. One conversation counts half, so that it does not stand alone."""
    size, transposed = len(days), vectors.T.tocsr()
    count, step = min(count, size), max(1, _BLOCK_CELLS // size)
    rows, cosines = [], []
    for start in range(0, size, step):
        part = slice(start, start + step)
        block = (vectors[part] @ transposed).toarray()
        block *= 1 - FADING + FADING * np.exp(-np.abs(days[part, None] - days) / FADING_DAYS)
        block[threads[part, None] == threads] /= 2
        np.fill_diagonal(block[:, start:], 0)
        rows.append(np.argpartition(-block, count - 1, axis=1)[:, :count].copy())
        cosines.append(np.take_along_axis(block, rows[-1], 1))
    return sp.csr_array(
        (np.vstack(cosines).ravel(), np.vstack(rows).ravel(), np.arange(size + 1) * count), (size, size)
    )


def membership(labels: np.ndarray, groups: int) -> sp.csr_array:
    """(items, groups). A negative label is in none."""
    rows = np.flatnonzero(labels >= 0)
    return sp.csr_array((np.ones(len(rows), np.float32), (rows, labels[rows])), shape=(len(labels), groups))
