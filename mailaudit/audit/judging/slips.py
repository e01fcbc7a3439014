"""Where a message is apt to land by mistake, given where it belongs."""

from collections import defaultdict
from itertools import count

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.nearest import ABSENT
from mailaudit.embed.packed import ROWS_AT_ONCE
from mailaudit.embed.ragged import in_blocks
from mailaudit.model.corpus import Corpus
from mailaudit.model.tables import membership

# A folder is mixed up mostly with so many that are most like it.
ALIKE = 3
# Beyond so many, next to no share is left.
_RANKED = 64
_TOPICS_AT_ONCE = 128


class Slips:
    """Each method takes placements and (placements, m) homes, and gives the chance of landing where each lies."""

    def __init__(self, corpus: Corpus) -> None:
        self._labels, used = corpus.labels, corpus.tables.sizes > 0
        self.by_chance = 1 / used.sum()
        self._listed = np.cumsum(used)
        self._mix_ups = 2 * _to_the_likest(corpus.vectors.summed(corpus.tables.members), used)
        self._mix_ups += _to_the_likest(_letter_pairs([topic.name for topic in corpus.topics]), used)
        self.recent_use = _recent_use(corpus)
        # The two folders that were used before each run of mail into one folder.
        by_date = np.argsort(corpus.mail.days[corpus.rows], kind="stable")
        starts = by_date[np.flatnonzero(np.diff(self._labels[by_date], prepend=-1))]
        self._before = np.tile(self._labels, (2, 1))
        self._before[:, starts] = [np.roll(self._labels[starts], back) for back in (1, 2)]

    def beside(self, placements: np.ndarray, homes: np.ndarray) -> np.ndarray:
        return (np.abs(self._listed[homes] - self._listed[self._labels[placements, None]]) == 1) / 2

    def used_last(self, placements: np.ndarray, homes: np.ndarray) -> np.ndarray:
        last, earlier = self._before[:, placements, None]
        is_last = np.where(last == homes, earlier, last) == self._labels[placements, None]
        return (is_last + self.recent_use[placements, None]) / 2

    def mix_up(self, placements: np.ndarray, homes: np.ndarray) -> np.ndarray:
        cells = self._mix_ups[homes.ravel(), np.repeat(self._labels[placements], homes.shape[1])]
        return (cells.reshape(homes.shape) + self.by_chance) / 4


def _to_the_likest(vectors: np.ndarray, used: np.ndarray) -> sp.csr_array:
    """(topic, other): shares that fall with the other's rank by cosine."""
    unit, parts = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9), []
    for block in in_blocks(np.arange(len(used)), _TOPICS_AT_ONCE):
        possible = used & (block[:, None] != np.arange(len(used)))
        likest = np.argsort(np.where(possible, -unit[block] @ unit.T, np.inf), axis=1, kind="stable")[:, :_RANKED]
        shares = np.take_along_axis(possible, likest, 1) / (1 + (np.arange(likest.shape[1]) / ALIKE) ** 3)
        shares /= shares.sum(axis=1, keepdims=True) + 1e-9
        cells = (np.repeat(np.arange(len(block)), likest.shape[1]), likest.ravel())
        parts.append(sp.csr_array((shares.ravel(), cells), possible.shape))
    return sp.vstack(parts, format="csr")


def _letter_pairs(names: list[str]) -> np.ndarray:
    columns: defaultdict[str, int] = defaultdict(count().__next__)
    cells = [(row, columns[name[at : at + 2].lower()]) for row, name in enumerate(names) for at in range(len(name))]
    rows, pairs = np.array(cells).T
    return membership(rows, pairs, (len(names), len(columns))).toarray()


def _recent_use(corpus: Corpus) -> np.ndarray:
    """The share of the mail of those days that went to each placement's folder."""
    days, members = corpus.mail.days.astype(np.float32), corpus.tables.members
    masses = members.sum(axis=1)

    def shares(block: np.ndarray) -> np.ndarray:
        own = corpus.rows[block]
        rows = corpus.tables.tied("any", corpus.mail.keys[own], corpus.mail.days[own])
        weights = np.exp(-np.abs(days[rows] - days[own, None]) / 2) * ((rows != own[:, None]) & (rows != ABSENT))
        here = members[rows.ravel(), np.repeat(corpus.labels[block], rows.shape[1])].reshape(rows.shape)
        return (weights * here).sum(axis=1) / ((weights * masses[rows]).sum(axis=1) + 0.3)

    return np.concatenate(on_all_cores(shares, in_blocks(np.arange(len(corpus.rows)), ROWS_AT_ONCE)))
