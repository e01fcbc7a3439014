"""Where the rest of the mailbox says that each filed message belongs."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.nearest import ABSENT, Neighbours
from mailaudit.embed.ragged import in_blocks
from mailaudit.model.corpus import Corpus
from mailaudit.model.evidence import STARTING_WEIGHTS, Evidence, gather
from mailaudit.model.ranker import Ranker
from mailaudit.model.tables import membership, paired

# A block's arrays grow with its messages times the topics.
LARGEST_BLOCK, SMALLEST_BLOCK, BLOCK_CELLS = 512, 16, 1 << 17
TRAINING_MESSAGES = 5000
# A thread is also judged as a whole, unless it is so much of its folder that it is the folder's subject.
LONGEST_THREAD = 60
LARGEST_SHARE = 1 / 3
SINGLY = "single"

_FAMILIARITY = list(STARTING_WEIGHTS).index("terms")
_USE = [list(STARTING_WEIGHTS).index(kind) for kind in ("any lately", "arrivals 10", "arrivals 60")]


@dataclass(frozen=True)
class Holdout:
    """Placements to judge, each without the evidence of its group."""

    name: str
    placements: np.ndarray
    groups: np.ndarray  # for each of placements
    group_rows: sp.csr_array  # (groups, rows)

    @property
    def sizes(self) -> np.ndarray:
        """For each of placements, the number of different messages in its group."""
        return np.diff(self.group_rows.indptr)[self.groups]

    def means(self, values: np.ndarray) -> np.ndarray:
        """(placements, k): each gets the mean of its group."""
        _, groups, sizes = np.unique(self.groups, return_inverse=True, return_counts=True)
        members = membership(groups, np.arange(len(groups)), (len(sizes), len(groups)))
        return (members @ values / sizes[:, None])[groups]

    def only(self, at: np.ndarray) -> "Holdout":
        return Holdout(self.name, self.placements[at], self.groups[at], self.group_rows)

    def neighbours(self, corpus: Corpus, count: int) -> Neighbours:
        """The nearest of each placement, with ABSENT for those of its own group."""
        near, cosines = (part[corpus.rows[self.placements], :count] for part in corpus.neighbours)
        if self.name == SINGLY:
            return Neighbours(near, cosines)
        silenced = self.group_rows[np.repeat(self.groups, near.shape[1]), near.ravel()].reshape(near.shape)
        return Neighbours(np.where(silenced > 0, ABSENT, near), cosines)

    def evidence(self, corpus: Corpus, at: np.ndarray) -> Evidence:
        chosen = self.placements[at]
        queries = corpus.queries(corpus.rows[chosen], self.group_rows[self.groups[at]])
        return gather(corpus.tables, queries, corpus.labels[chosen])


def singly(corpus: Corpus) -> Holdout:
    return Holdout(SINGLY, np.arange(len(corpus.rows)), corpus.rows, corpus.alone(np.arange(len(corpus.mail))))


def by_thread(corpus: Corpus) -> Holdout:
    """A group is what a thread has in one topic."""
    _, groups = np.unique(_threads_by_topic(corpus), return_inverse=True)
    group_rows = membership(groups, corpus.rows, (groups.max() + 1, len(corpus.mail)))
    size = np.diff(group_rows.indptr)[groups]
    chosen = np.flatnonzero(
        (size > 1) & (size <= np.minimum(LONGEST_THREAD, LARGEST_SHARE * corpus.tables.sizes[corpus.labels]))
    )
    return Holdout("thread", chosen, groups[chosen], group_rows)


def share_elsewhere(corpus: Corpus) -> np.ndarray:
    """By placement: the share of its thread that is in other topics."""
    threads = corpus.mail.threads[corpus.rows]
    _, groups, together = np.unique(_threads_by_topic(corpus), return_inverse=True, return_counts=True)
    return 1 - together[groups] / np.bincount(threads)[threads]


def _threads_by_topic(corpus: Corpus) -> np.ndarray:
    return paired(corpus.mail.threads[corpus.rows], corpus.labels, len(corpus.topics))


def in_conversation(corpus: Corpus) -> np.ndarray:
    """By placement: whether it is filed with the rest of its thread, and there is a rest."""
    return (share_elsewhere(corpus) == 0) & (np.bincount(corpus.mail.threads)[corpus.mail.threads[corpus.rows]] > 1)


@dataclass(frozen=True)
class TopicScores:
    topics: np.ndarray  # (placements, m); the first is where it is
    chances: np.ndarray  # (placements, m)
    familiarity: np.ndarray  # (placements,) of its terms to its own topic
    use: np.ndarray  # (placements, 4) of its topic within days, weeks and months; of the likeliest other, within weeks

    def only(self, at: np.ndarray) -> "TopicScores":
        """In the wide types that sums and logarithms need."""
        return TopicScores(
            self.topics[at].astype(int), self.chances[at].astype(float), self.familiarity[at], self.use[at]
        )

    def summed(self, groups: np.ndarray, shape: tuple[int, int]) -> sp.csr_array:
        """(groups, topics)"""
        each = np.arange(len(groups) + 1)
        cells = (self.chances.ravel(), self.topics.ravel(), each * self.topics.shape[1])
        grouping = sp.csc_array((np.ones(len(groups)), groups, each), (shape[0], len(groups))).tocsr()
        return (grouping @ sp.csr_array(cells, (len(groups), shape[1]))).sorted_indices()


def fit_ranker(corpus: Corpus) -> Ranker:
    """From both holdouts, so that it knows what evidence is worth with a thread and without."""
    parts, rng = [], np.random.default_rng(0)
    is_proof = (np.diff(corpus.tables.members.indptr)[corpus.rows] == 1) & (corpus.weights >= 1)
    for holdout, most in ((singly(corpus), TRAINING_MESSAGES), (by_thread(corpus), TRAINING_MESSAGES // 3)):
        usable = is_proof[holdout.placements] & (corpus.tables.sizes[corpus.labels[holdout.placements]] > 1)
        chosen = np.sort(rng.permutation(np.flatnonzero(usable))[: min(most, usable.sum() * most // TRAINING_MESSAGES)])
        chosen = chosen[np.argsort(corpus.labels[holdout.placements[chosen]], kind="stable")]
        parts += on_all_cores(partial(holdout.evidence, corpus), blocks(corpus, chosen))
    if not parts:
        return Ranker.untrained()
    evidence = Evidence.joined(parts)
    return Ranker.fit(evidence, np.zeros(len(evidence.topics), int))


def score_topics(corpus: Corpus, holdout: Holdout, ranker: Ranker) -> TopicScores:
    def weigh(block: np.ndarray) -> tuple[np.ndarray, ...]:
        evidence = holdout.evidence(corpus, block)
        chances = ranker.probabilities(evidence)
        own, rival = (
            evidence.features[:, 0],
            evidence.features[np.arange(len(block)), 1 + chances[:, 1:].argmax(axis=1)],
        )
        use = np.column_stack([own[:, _USE], rival[:, _USE[1]]])
        return evidence.topics.astype(np.int16), chances.astype(np.float32), own[:, _FAMILIARITY].copy(), use

    # Messages of one topic share most of their terms, which keeps each block's table small.
    order = np.lexsort((holdout.groups, corpus.labels[holdout.placements]))
    columns, places = zip(*on_all_cores(weigh, blocks(corpus, order)), strict=True), np.argsort(order)
    return TopicScores(*(np.concatenate(parts)[places] for parts in columns))


def pooled(corpus: Corpus, scores: TopicScores, holdout: Holdout) -> TopicScores:
    """Each message gets the mean of its group: geometric for its own topic, and plain for the others."""
    _, groups, sizes = np.unique(holdout.groups, return_inverse=True, return_counts=True)

    def mean(values: np.ndarray) -> np.ndarray:
        return (np.bincount(groups, values) / sizes)[groups]

    own = np.exp(mean(np.log(scores.chances[:, 0].clip(1e-12, 1))))
    # The candidates of the group's first message, which states the subject, serve for all.
    by_date = np.lexsort((corpus.mail.days[corpus.rows[holdout.placements]], groups))
    topics = scores.topics[by_date[np.cumsum(sizes) - sizes]][groups]
    totals = scores.summed(groups, (len(sizes), len(corpus.topics)))[np.repeat(groups, topics.shape[1]), topics.ravel()]
    scale = (1 - own) / (1 - mean(scores.chances[:, 0])).clip(1e-9) / sizes[groups]
    chances = totals.reshape(topics.shape) * scale[:, None]
    chances[:, 0] = own
    return TopicScores(topics, chances, mean(scores.familiarity), scores.use)


def blocks(corpus: Corpus, items: np.ndarray) -> list[np.ndarray]:
    return in_blocks(items, min(max(SMALLEST_BLOCK, BLOCK_CELLS // len(corpus.topics)), LARGEST_BLOCK))
