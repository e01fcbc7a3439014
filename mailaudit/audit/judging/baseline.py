"""How each message stands in its folder, measured against the mailbox as a whole."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from scipy.special import entr

from mailaudit.audit.judging.decision import Signs
from mailaudit.audit.judging.slips import Slips
from mailaudit.embed.nearest import ABSENT
from mailaudit.embed.packed import ROWS_AT_ONCE
from mailaudit.embed.ragged import in_blocks
from mailaudit.folders.topics import ancestors
from mailaudit.model.corpus import Corpus
from mailaudit.model.held_out import Holdout, TopicScores, share_elsewhere

# A placement this improbable is as likely a mistake as meant.
PLAIN_MISTAKE = 0.05
CLOSE_NEIGHBOURS = 15
# Twins lean this much towards each other, and hold this much of each other's probability between them.
TWINS_OVERLAP, TWINS_SHARE, TWINS_SIZE = 0.7, 0.6, 10


class FolderBaseline:
    """scores: about every placement, singly.

    allowed: (topic, other) pairs where mail that seems to belong in the other is right in the topic.
    """

    def __init__(self, corpus: Corpus, scores: TopicScores, allowed: Iterable[tuple[int, int]] = ()) -> None:
        self._corpus, labels, count = corpus, corpus.labels, len(corpus.topics)
        self._sizes = np.bincount(labels, minlength=count)
        self.twins = _twins(_confusion(scores, labels, np.ones(len(labels)), count), self._sizes)
        both_ways = (pair for a, b, _ in self.twins for pair in ((a, b), (b, a)))
        self._allowed = [topic * count + other for topic, other in (*allowed, *ancestors(corpus.topics), *both_ways)]
        own = np.concatenate([self.split(scores.only(at), labels[at])[0] for at in _blocks(labels)])
        # Plain mistakes are no sign of an untidy folder or of a habit, or they would excuse each other.
        meant = own / (own + PLAIN_MISTAKE) * corpus.weights.clip(max=1)
        self._habits = _confusion(scores, labels, meant, count)
        self._drawn = self._habits.sum(axis=0) + 1
        self._disorder = (np.bincount(labels, meant * (1 - own), count) + 0.5) / (np.bincount(labels, meant, count) + 1)
        self._usual = np.bincount(labels, scores.familiarity, count) / np.maximum(self._sizes, 1)
        self._variation = 3 * np.median(np.abs(scores.familiarity - self._usual[labels])) + 0.05
        best_own = np.zeros(len(corpus.mail))
        np.maximum.at(best_own, corpus.rows, own)
        self._doubts = -np.log(best_own + 0.003)
        self._slips, self._parted, self._lengths = Slips(corpus), share_elsewhere(corpus), corpus.mail.lengths

    def split(self, scores: TopicScores, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probability that it is right where it is, and that of each other candidate."""
        pairs = labels[:, None] * len(self._sizes) + scores.topics
        right = (scores.topics == labels[:, None]) | np.isin(pairs, self._allowed)
        return (scores.chances * right).sum(axis=1).clip(1e-12, 1 - 1e-9), scores.chances * ~right

    def signs(self, scores: TopicScores, holdout: Holdout) -> Signs:
        labels = self._corpus.labels[holdout.placements]
        own, others = self.split(scores, labels)
        size, slips, at = self._sizes[labels] / len(self._corpus.labels), self._slips, holdout.placements
        homes = home_chances(own, others)
        beside, used_last, mix_up = (
            (homes * way(at, scores.topics)).sum(axis=1) + (1 - homes.sum(axis=1)).clip(0) * slips.by_chance
            for way in (slips.beside, slips.used_last, slips.mix_up)
        )
        pairs = (np.repeat(labels, others.shape[1]), scores.topics.ravel())
        alike = self._habits[pairs].reshape(others.shape) / self._drawn[scores.topics]
        near, cosines = holdout.neighbours(self._corpus, CLOSE_NEIGHBOURS)
        weights = np.maximum(cosines, 0) ** 4 * (near != ABSENT)
        weights /= weights.sum(axis=1, keepdims=True) + 1e-3
        return Signs(
            # It levels off, but keeps its order.
            doubt=-np.log(own + 1e-5) - 0.01 * np.log(own),
            elsewhere=np.log(1 - own + 1e-6),
            slip=np.log((size + used_last + beside) / 3),
            beside=np.log(beside + slips.by_chance / 10),
            used_last=np.log(used_last + slips.by_chance / 10),
            mix_up=np.log(mix_up + size / 4),
            share=np.log(size),
            smallness=self._sizes[labels] ** -0.5,
            spread=entr(scores.chances).sum(axis=1),
            unrest=(weights * self._doubts[near]).sum(axis=1),
            closest=(cosines * (near != ABSENT)).max(axis=1, initial=0),
            disorder=np.log(self._disorder[labels] + 0.01),
            habit=np.log((others * alike).sum(axis=1) / (1 - own) + 0.002),
            strangeness=np.log1p((self._usual[labels] - scores.familiarity).clip(0) / self._variation),
            length=np.log1p(self._lengths[self._corpus.rows[at]]),
            use_in_days=scores.use[:, 0],
            use_in_weeks=scores.use[:, 1],
            use_in_months=scores.use[:, 2],
            rival_use=scores.use[:, 3],
            parted=self._parted[at],
            is_parted=self._parted[at] > 0,
        )


def home_chances(own: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The chance of each other topic, if it is not right where it is. A chance near 1 may have been rounded up."""
    return others / np.maximum(1 - own, others.sum(axis=1))[:, None]


def _blocks(labels: np.ndarray) -> list[np.ndarray]:
    return in_blocks(np.arange(len(labels)), 8 * ROWS_AT_ONCE)


def _confusion(scores: TopicScores, labels: np.ndarray, weights: np.ndarray, topics: int) -> sp.csr_array:
    """(topic, other): how many of the topic's messages seem to belong in the other."""
    total = sp.csr_array((topics, topics))
    for at in _blocks(labels):
        own = scores.only(at)
        total += replace(own, chances=own.chances * weights[at, None]).summed(labels[at], (topics, topics))
    return total


def _twins(confusion: sp.csr_array, sizes: np.ndarray) -> list[tuple[int, int, float]]:
    cells = confusion.tocoo()
    between_them = cells.data + confusion.diagonal()[cells.row]
    lean = sp.csr_array((cells.data / (between_them + 1e-9), cells.coords), shape=cells.shape)
    shares = sp.csr_array((between_them / sizes[cells.row], cells.coords), shape=cells.shape)
    overlap = sp.triu(lean + lean.T, 1).tocoo()
    return [
        (a, b, min(value, 1))
        for a, b, value in zip(overlap.row.tolist(), overlap.col.tolist(), overlap.data.tolist(), strict=True)
        if value >= TWINS_OVERLAP
        and min(sizes[[a, b]]) >= TWINS_SIZE
        and min(shares[a, b], shares[b, a]) >= TWINS_SHARE
    ]
