"""How alike a few hundred messages are. It needs no fitted model, which may have learnt the accident already."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.phrases import Phrasebook
from mailaudit.embed.recipe import MAIL
from mailaudit.embed.vocabulary import Vocabulary, counted, inverse_frequency
from mailaudit.mail.message import Message

NEAREST = 3


def weighed(*groups: Sequence[Message]) -> list[sp.csr_array]:
    """A row of length 1 for each message of each group."""
    vocabulary, book = Vocabulary(), Phrasebook({})
    counts = counted(vocabulary.sequences(MAIL.terms(message, book) for group in groups for message in group))
    matrix = MAIL.weigh(counts, inverse_frequency(counts), vocabulary.marks())
    ends = np.cumsum(list(map(len, groups)))
    return [matrix[end - len(group) : end] for group, end in zip(groups, ends, strict=True)]


def closeness(cosines: np.ndarray) -> np.ndarray:
    """By row: the mean of its largest few."""
    count = min(NEAREST, cosines.shape[1])
    return np.partition(cosines, -count, axis=1)[:, -count:].mean(axis=1) if count else np.zeros(len(cosines))


def nearer_home(mail: Sequence[Message], home: Sequence[Message], here: Sequence[Message]) -> np.ndarray:
    """By message: whether it is more like the mail of its home than like the other mail where it lies."""
    rows, *others = weighed(mail, home, here)
    to_home, to_here = (closeness((rows @ other.T).toarray()) for other in others)
    return to_home > to_here
