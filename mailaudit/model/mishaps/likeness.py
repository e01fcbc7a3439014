"""How alike a few hundred messages are. It needs no fitted model, which may have learnt the accident already."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mailaudit.domain import Message
from mailaudit.model.live.sketch import Frequencies, Words

NEAREST = 3


def sketched(*groups: Sequence[Message]) -> list[sp.csr_array]:
    """A row of length 1 for each message of each group."""
    words, frequencies = [Words.of(one) for group in groups for one in group], Frequencies()
    for one in words:
        frequencies.count(one)
    sketches = list(map(frequencies.sketch, words))
    hashes, columns = np.unique(np.concatenate([one.hashes for one in sketches]), return_inverse=True)
    starts = np.cumsum([0, *(len(one.hashes) for one in sketches)])
    matrix = sp.csr_array(
        (np.concatenate([one.weights for one in sketches]), columns, starts), shape=(len(words), max(1, len(hashes)))
    )
    ends = np.cumsum(list(map(len, groups)))
    return [matrix[end - len(group) : end] for group, end in zip(groups, ends, strict=True)]


def closeness(cosines: np.ndarray) -> np.ndarray:
    """By row: the mean of its largest few."""
    count = min(NEAREST, cosines.shape[1])
    return np.partition(cosines, -count, axis=1)[:, -count:].mean(axis=1) if count else np.zeros(len(cosines))


def nearer_home(mail: Sequence[Message], home: Sequence[Message], here: Sequence[Message]) -> np.ndarray:
    """By message: whether it is more like the mail of its home than like the other mail where it lies."""
    rows, *others = sketched(mail, home, here)
    to_home, to_here = (closeness((rows @ other.T).toarray()) for other in others)
    return to_home > to_here
