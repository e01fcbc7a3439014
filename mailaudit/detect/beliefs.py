"""Where the rest of the mailbox says that each filed message belongs."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.sparse as sp

from mailaudit.detect.evidence import STARTING_WEIGHTS, Evidence, gather
from mailaudit.detect.filed import membership
from mailaudit.detect.ranker import Ranker
from mailaudit.detect.survey import Survey
from mailaudit.embed.cores import on_two_cores
from mailaudit.embed.nearest import ABSENT, Neighbours

BLOCK = 1024
TRAINING_MESSAGES = 5000
# A thread is also judged as a whole, unless it is so much of its folder that it is the folder's subject.
LONGEST_THREAD = 60
LARGEST_SHARE = 1 / 3

_FAMILIARITY = list(STARTING_WEIGHTS).index("terms")


@dataclass(frozen=True)
class Trial:
    """Placements to judge, each without the evidence of its group."""

    name: str
    placements: np.ndarray
    groups: np.ndarray  # for each of placements
    group_rows: sp.csr_array  # (groups, rows)

    def only(self, at: np.ndarray) -> "Trial":
        return Trial(self.name, self.placements[at], self.groups[at], self.group_rows)

    def neighbours(self, survey: Survey, count: int) -> Neighbours:
        """The nearest of each placement, with ABSENT for those of its own group."""
        near, cosines = (part[survey.rows[self.placements], :count] for part in survey.neighbours)
        silenced = self.group_rows[np.repeat(self.groups, near.shape[1]), near.ravel()].reshape(near.shape)
        return Neighbours(np.where(silenced > 0, ABSENT, near), cosines)

    def evidence(self, survey: Survey, at: np.ndarray) -> Evidence:
        chosen = self.placements[at]
        queries = survey.queries(survey.rows[chosen], self.group_rows[self.groups[at]])
        return gather(survey.filed, queries, survey.labels[chosen])


def singly(survey: Survey) -> Trial:
    return Trial("single", np.arange(len(survey.rows)), survey.rows, survey.alone(np.arange(len(survey.mail))))


def by_thread(survey: Survey) -> Trial:
    """A group is what a thread has in one topic."""
    _, groups = np.unique(survey.mail.threads[survey.rows] * len(survey.topics) + survey.labels, return_inverse=True)
    group_rows = membership(groups, survey.rows, (groups.max() + 1, len(survey.mail)))
    size = np.diff(group_rows.indptr)[groups]
    chosen = np.flatnonzero(
        (size > 1) & (size <= np.minimum(LONGEST_THREAD, LARGEST_SHARE * survey.filed.sizes[survey.labels]))
    )
    return Trial("thread", chosen, groups[chosen], group_rows)


def in_conversation(survey: Survey) -> np.ndarray:
    """By placement: whether it is filed with the rest of its thread, and there is a rest."""
    threads = survey.mail.threads[survey.rows]
    _, groups, together = np.unique(
        threads * len(survey.topics) + survey.labels, return_inverse=True, return_counts=True
    )
    return (together[groups] == np.bincount(threads)[threads]) & (np.bincount(survey.mail.threads)[threads] > 1)


@dataclass(frozen=True)
class Beliefs:
    topics: np.ndarray  # (placements, m); the first is where it is
    chances: np.ndarray  # (placements, m)
    familiarity: np.ndarray  # (placements,) of its terms to its own topic

    def summed(self, groups: np.ndarray, shape: tuple[int, int]) -> sp.csr_array:
        """(groups, topics)"""
        cells = (np.repeat(groups, self.topics.shape[1]), self.topics.ravel())
        return sp.csr_array((self.chances.ravel(), cells), shape=shape)


def fit_ranker(survey: Survey) -> Ranker:
    """From both trials, so that it knows what evidence is worth with a thread and without."""
    parts, rng = [], np.random.default_rng(0)
    in_one_topic = np.diff(survey.filed.members.indptr)[survey.rows] == 1
    for trial, most in ((singly(survey), TRAINING_MESSAGES), (by_thread(survey), TRAINING_MESSAGES // 3)):
        usable = in_one_topic[trial.placements] & (survey.filed.sizes[survey.labels[trial.placements]] > 1)
        chosen = np.sort(rng.permutation(np.flatnonzero(usable))[: min(most, usable.sum() * most // TRAINING_MESSAGES)])
        parts += on_two_cores(partial(trial.evidence, survey), blocks(chosen))
    if not parts:
        return Ranker.untrained()
    evidence = Evidence.joined(parts)
    return Ranker.fit(evidence, np.zeros(len(evidence.topics), int), open_ended=False)


def believe(survey: Survey, trial: Trial, ranker: Ranker) -> Beliefs:
    def weigh(block: np.ndarray) -> tuple[np.ndarray, ...]:
        evidence = trial.evidence(survey, block)
        chances = ranker.probabilities(evidence, open_ended=False)
        return evidence.topics.astype(np.int32), chances, evidence.features[:, 0, _FAMILIARITY].copy()

    parts = on_two_cores(weigh, blocks(np.arange(len(trial.placements))))
    return Beliefs(*map(np.concatenate, zip(*parts, strict=True)))


def pooled(survey: Survey, beliefs: Beliefs, trial: Trial) -> Beliefs:
    """Each message gets the mean of its group: geometric for its own topic, and plain for the others."""
    _, groups, sizes = np.unique(trial.groups, return_inverse=True, return_counts=True)

    def mean(values: np.ndarray) -> np.ndarray:
        return (np.bincount(groups, values) / sizes)[groups]

    own = np.exp(mean(np.log(beliefs.chances[:, 0] + 1e-12)))
    # The candidates of the group's first message, which states the subject, serve for all.
    by_date = np.lexsort((survey.mail.days[survey.rows[trial.placements]], groups))
    topics = beliefs.topics[by_date[np.cumsum(sizes) - sizes]][groups]
    totals = beliefs.summed(groups, (len(sizes), len(survey.topics)))[
        np.repeat(groups, topics.shape[1]), topics.ravel()
    ]
    scale = (1 - own) / (1 - mean(beliefs.chances[:, 0]) + 1e-9) / sizes[groups]
    chances = totals.reshape(topics.shape) * scale[:, None]
    chances[:, 0] = own
    return Beliefs(topics, chances, mean(beliefs.familiarity))


def blocks(items: np.ndarray) -> list[np.ndarray]:
    return [items[start : start + BLOCK] for start in range(0, len(items), BLOCK)]
