"""Where a message is apt to land by mistake, given where it belongs."""

from collections import defaultdict
from itertools import count

import numpy as np

from mailaudit.model.audit.scores import blocks
from mailaudit.model.corpus import Corpus
from mailaudit.model.tables import membership

# A folder is mixed up mostly with so many that are most like it.
ALIKE = 3


class Slips:
    """Each method takes placements and (placements, m) homes, and gives the chance of landing where each lies."""

    def __init__(self, corpus: Corpus) -> None:
        self._labels, used = corpus.labels, corpus.tables.sizes > 0
        self.by_chance = 1 / used.sum()
        self._listed = np.cumsum(used)
        self._mix_ups = (
            2 * _to_the_likest(corpus.tables.members.T @ corpus.vectors, used)
            + _to_the_likest(_letter_pairs([topic.name for topic in corpus.topics]), used)
            + self.by_chance
        ) / 4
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
        return self._mix_ups[homes, self._labels[placements, None]]


def _to_the_likest(vectors: np.ndarray, used: np.ndarray) -> np.ndarray:
    """(topic, other): shares that fall with the other's rank by cosine."""
    unit = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9)
    possible = used & ~np.eye(len(used), dtype=bool)
    ranks = np.argsort(np.argsort(np.where(possible, -unit @ unit.T, np.inf), axis=1, kind="stable"), axis=1)
    shares = possible / (1 + (ranks / ALIKE) ** 3)
    return shares / (shares.sum(axis=1, keepdims=True) + 1e-9)


def _letter_pairs(names: list[str]) -> np.ndarray:
    columns: defaultdict[str, int] = defaultdict(count().__next__)
    cells = [(row, columns[name[at : at + 2].lower()]) for row, name in enumerate(names) for at in range(len(name))]
    rows, pairs = np.array(cells).T
    return membership(rows, pairs, (len(names), len(columns))).toarray()


def _recent_use(corpus: Corpus) -> np.ndarray:
    """The share of the mail of those days that went to each placement's folder."""
    shares = []
    for block in blocks(np.arange(len(corpus.rows))):
        own, days = corpus.rows[block], corpus.mail.days
        rows = corpus.tables.tied("any", corpus.mail.keys[own], days[own])
        weights = np.exp(-np.abs(days[rows] - days[own, None]) / 2) * (rows != own[:, None])
        votes = corpus.tables.votes(rows, weights)
        shares.append(votes[np.arange(len(block)), corpus.labels[block]] / (votes.sum(axis=1) + 0.3))
    return np.concatenate(shares)
