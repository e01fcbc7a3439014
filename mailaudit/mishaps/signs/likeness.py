"""How alike a few hundred messages are. It needs no fitted model, which may have learnt the accident already."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.phrases import Phrasebook
from mailaudit.embed.recipe import MAIL, Recipe
from mailaudit.embed.vocabulary import Vocabulary, counted, inverse_frequency
from mailaudit.mail.message import Message

NEAREST = 3
# Unrelated mail is about this close.
UNLIKE = 0.03
# Fewer messages than this are often an exception that the owner has made.
MANY = 8
# Mail fits its new folder too if it is this share as close to it as to its home.
FITS_FROM = 0.8
TEXT_ALONE = replace(MAIL, parts=dict.fromkeys(MAIL.parts, 0))


def weighed(*groups: Sequence[Message], recipe: Recipe = MAIL) -> list[sp.csr_array]:
    """A row of length 1 for each message of each group."""
    vocabulary, book = Vocabulary(), Phrasebook({})
    counts = counted(vocabulary.sequences(MAIL.terms(message, book) for group in groups for message in group))
    matrix = recipe.weigh(counts, inverse_frequency(counts), vocabulary.marks())
    ends = np.cumsum(list(map(len, groups)))
    return [matrix[end - len(group) : end] for group, end in zip(groups, ends, strict=True)]


def closeness(cosines: np.ndarray) -> np.ndarray:
    """By row: the mean of its largest few."""
    count = min(NEAREST, cosines.shape[1])
    return np.partition(cosines, -count, axis=1)[:, -count:].mean(axis=1) if count else np.zeros(len(cosines))


@dataclass(frozen=True)
class Likeness:
    """By message: how close it is to the mail of its home, and to the other mail where it lies."""

    to_home: np.ndarray
    to_here: np.ndarray

    @classmethod
    def of(cls, mail: Sequence[Message], home: Sequence[Message], here: Sequence[Message]) -> "Likeness":
        """Mail of one sender is compared by its text: that the sender is new to a folder is known already."""
        is_one_sender = len({message.envelope.origin for message in mail}) == 1
        rows, *others = weighed(mail, home, here, recipe=TEXT_ALONE if is_one_sender else MAIL)
        return cls(*(closeness((rows @ other.T).toarray()) for other in others))

    @property
    def nearer_home(self) -> int:
        return int((self.to_home > self.to_here).sum())

    @property
    def fits_here(self) -> bool:
        return bool(self.to_here.mean() >= FITS_FROM * self.to_home.mean())

    @property
    def signs(self) -> dict[str, float]:
        """An accident ends anywhere. An owner who means it chooses a folder that has something to do with the mail."""
        return {
            "like its home": float(np.log(self.to_home.mean() + UNLIKE)),
            "like its folder": float(np.log(self.to_here.mean() + UNLIKE)),
            "many": float(len(self.to_home) >= MANY),
        }
