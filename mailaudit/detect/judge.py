"""The mail model's judgement of every placement."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from scipy.special import entr

from mailaudit.detect import decision
from mailaudit.detect.beliefs import Beliefs, Trial, believe, blocks, by_thread, in_conversation, singly
from mailaudit.detect.decision import Signs
from mailaudit.detect.ranker import Ranker
from mailaudit.detect.reasons import ALIKE_FROM, SIMILAR
from mailaudit.detect.survey import Survey
from mailaudit.detect.topics import ancestors
from mailaudit.embed.nearest import ABSENT
from mailaudit.embed.recipe import MAIL

# Report what is out of place with at least this probability.
REPORT_FROM = 0.72
# A folder this small has no character yet that a message could be out of.
SMALLEST_FOLDER = 5
# With this many of its ten most similar messages beside it, it is one of a kind that the owner keeps there.
COMPANY = 2
# Misfiled needs one other folder with this much of the probability; otherwise it is a stray.
LIKELY_HOME = 0.4
# Whole threads are filed wrongly less often than single messages, by this much in log odds.
THREAD_HANDICAP = 0.5
# A placement this improbable is as likely a mistake as meant.
PLAIN_MISTAKE = 0.05
TWINS_OVERLAP, TWINS_SIZE = 0.7, 10
CLOSE_NEIGHBOURS = 15
FEWEST_WORDS = 3

Believer = Callable[[Survey, Trial, Ranker], Beliefs]


@dataclass(frozen=True)
class Ruling:
    """By placement."""

    misfiled: np.ndarray
    stray: np.ndarray
    home: np.ndarray  # the likeliest other topic
    home_share: np.ndarray  # its probability, of that of all other topics
    has_home: np.ndarray  # whether it is misfiled, not a stray, if it is out of place
    excused: np.ndarray  # whether its folder is too small to judge by, or holds too much mail like it
    topics: np.ndarray  # as in Beliefs
    chances: np.ndarray

    @cached_property
    def out_of_place(self) -> np.ndarray:
        return self.misfiled + self.stray

    def reported(self, threshold: float = REPORT_FROM) -> np.ndarray:
        return ~self.excused & (self.out_of_place >= threshold)


@dataclass(frozen=True)
class Judgement(Ruling):
    twins: list[tuple[int, int, float]]  # two topics and their overlap


def judge(
    survey: Survey, ranker: Ranker, allowed: Iterable[tuple[int, int]] = (), believe: Believer = believe
) -> Judgement:
    """allowed: (topic, other) pairs where mail that seems to belong in the other is right in the topic."""
    return Court(survey, ranker, allowed, believe).judgement()


class Court:
    def __init__(
        self, survey: Survey, ranker: Ranker, allowed: Iterable[tuple[int, int]] = (), believe: Believer = believe
    ) -> None:
        self._survey, self._ranker, self._believe = survey, ranker, believe
        self._count = len(survey.topics)
        self._sizes = np.bincount(survey.labels, minlength=self._count)
        self.beliefs = believe(survey, singly(survey), ranker)
        # (topic, other): how many of the topic's messages seem to belong in the other.
        self._confusion = self._by_topic(self.beliefs, survey.labels, self._count)
        self._twins = self._find_twins()
        pairs = [*allowed, *ancestors(survey.topics), *(pair for a, b, _ in self._twins for pair in ((a, b), (b, a)))]
        self._allowed = [topic * self._count + other for topic, other in pairs]
        self._own = self._split(self.beliefs, survey.labels)[0]
        # Plain mistakes are no sign of an untidy folder or of a habit, or they would excuse each other.
        meant = self._own / (self._own + PLAIN_MISTAKE)
        self._habits = self._by_topic(
            replace(self.beliefs, chances=self.beliefs.chances * meant[:, None]), survey.labels, self._count
        )
        self._disorder = (np.bincount(survey.labels, meant * (1 - self._own), self._count) + 0.5) / (
            np.bincount(survey.labels, meant, self._count) + 1
        )
        self._usual = np.bincount(survey.labels, self.beliefs.familiarity, self._count) / np.maximum(self._sizes, 1)
        self._variation = 3 * np.median(np.abs(self.beliefs.familiarity - self._usual[survey.labels])) + 0.05
        self._best_own = np.zeros(len(survey.mail))
        np.maximum.at(self._best_own, survey.rows, self._own)
        self._recent_use = self._find_recent_use()

    def judgement(self) -> Judgement:
        ruling = self._ruling(self.beliefs, singly(self._survey), 0)
        # What was said in a conversation, or says next to nothing, is no stray for being unlike the rest.
        ruling.excused[~ruling.has_home & (in_conversation(self._survey) | self._says_little())] = True
        threads = by_thread(self._survey)
        if len(threads.placements):
            together = self._ruling(
                self._pooled(self._believe(self._survey, threads, self._ranker), threads), threads, THREAD_HANDICAP
            )
            # A thread's nearest mail is its own, so there is no telling whether it is a stray: it needs a clear home.
            misfiled = together.misfiled * np.minimum(1, together.home_share / 0.8)
            stray = np.minimum(ruling.stray[threads.placements], 1 - misfiled)
            together = replace(together, misfiled=misfiled, stray=stray, has_home=together.home_share >= LIKELY_HOME)
            wins = misfiled > ((ruling.misfiled + ruling.stray) * ~ruling.excused)[threads.placements]
            wins &= (misfiled > ruling.misfiled[threads.placements]) & ~together.excused
            ruling = replace(ruling, topics=ruling.topics.copy(), chances=ruling.chances.copy())
            for name, column in vars(ruling).items():
                column[threads.placements[wins]] = getattr(together, name)[wins]
        return Judgement(**vars(ruling), twins=self._twins)

    def _says_little(self) -> np.ndarray:
        is_word = ~np.isin(self._survey.lexicon.marks, [ord(mark) for mark in MAIL.parts])
        return (self._survey.filed.has_term @ is_word.astype(np.float32))[self._survey.rows] < FEWEST_WORDS

    def signs(self) -> Signs:
        return self._signs(self.beliefs, singly(self._survey))

    def _by_topic(self, beliefs: Beliefs, groups: np.ndarray, count: int) -> sp.csr_array:
        cells = (np.repeat(groups, beliefs.topics.shape[1]), beliefs.topics.ravel())
        return sp.csr_array((beliefs.chances.ravel(), cells), shape=(count, self._count))

    def _find_twins(self) -> list[tuple[int, int, float]]:
        cells, stay = self._confusion.tocoo(), self._confusion.diagonal()
        lean = sp.csr_array((cells.data / (cells.data + stay[cells.row] + 1e-9), cells.coords), shape=cells.shape)
        held = sp.csr_array(((cells.data + stay[cells.row]) / self._sizes[cells.row], cells.coords), shape=cells.shape)
        overlap = sp.triu(lean + lean.T, 1).tocoo()
        return [
            (int(a), int(b), float(min(value, 1)))
            for a, b, value in zip(
                *(part[overlap.data >= TWINS_OVERLAP] for part in (*overlap.coords, overlap.data)), strict=True
            )
            if min(self._sizes[a], self._sizes[b]) >= TWINS_SIZE and min(held[a, b], held[b, a]) >= 0.6
        ]

    def _split(self, beliefs: Beliefs, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probability that it is right where it is, and that of each other candidate."""
        right = (beliefs.topics == labels[:, None]) | np.isin(
            labels[:, None] * self._count + beliefs.topics, self._allowed
        )
        return (beliefs.chances * right).sum(axis=1).clip(1e-12, 1 - 1e-9), beliefs.chances * ~right

    def _find_recent_use(self) -> np.ndarray:
        """The share of the mail of those days that went to each placement's folder."""
        survey, shares = self._survey, []
        for block in blocks(np.arange(len(survey.rows))):
            queries = survey.queries(survey.rows[block], survey.alone(survey.rows[block]))
            rows = queries.allowed(survey.filed.kin("any", queries.mail))
            votes = survey.filed.votes(rows, np.exp(-np.abs(survey.mail.days[rows] - queries.mail.days[:, None]) / 2))
            shares.append(votes[np.arange(len(block)), survey.labels[block]] / (votes.sum(axis=1) + 0.3))
        return np.concatenate(shares)

    def _signs(self, beliefs: Beliefs, trial: Trial) -> Signs:
        placements = trial.placements
        labels = self._survey.labels[placements]
        own, others = self._split(beliefs, labels)
        size = self._sizes[labels] / self._sizes.sum()
        # A slip ends in a much used folder, in one used just then, or next to the right one in the list.
        beside = (others * (np.abs(beliefs.topics - labels[:, None]) == 1)).sum(axis=1) / 2
        slip = ((size + self._recent_use[placements]) * (1 - own) + beside) / 3
        pairs = (np.repeat(labels, others.shape[1]), beliefs.topics.ravel())
        alike = self._habits[pairs].reshape(others.shape) / (self._habits.sum(axis=0)[beliefs.topics] + 1)
        near, cosines = self._close_neighbours(trial)
        weights = np.maximum(cosines, 0) ** 4 * (near != ABSENT)
        weights /= weights.sum(axis=1, keepdims=True) + 1e-3
        return Signs(
            doubt=-np.log(own + 1e-5) + 0.01 * -np.log(own),
            slip=np.log(slip + 1e-12),
            catch=np.log(size * (1 - own) + 1e-12),
            spread=entr(beliefs.chances).sum(axis=1),
            unrest=(weights * -np.log(self._best_own[near] + 0.003)).sum(axis=1),
            disorder=np.log(self._disorder[labels] + 0.01),
            habit=np.log((others * alike).sum(axis=1) / (1 - own) + 0.002),
            strangeness=np.log1p((self._usual[labels] - beliefs.familiarity).clip(0) / self._variation),
        )

    def _close_neighbours(self, trial: Trial) -> tuple[np.ndarray, np.ndarray]:
        near, cosines = (
            part[self._survey.rows[trial.placements], :CLOSE_NEIGHBOURS] for part in self._survey.neighbours
        )
        silenced = trial.group_rows[np.repeat(trial.groups, near.shape[1]), near.ravel()].reshape(near.shape)
        return np.where(silenced > 0, ABSENT, near), cosines

    def _ruling(self, beliefs: Beliefs, trial: Trial, handicap: float) -> Ruling:
        survey, labels = self._survey, self._survey.labels[trial.placements]
        own, others = self._split(beliefs, labels)
        home = np.take_along_axis(beliefs.topics, others.argmax(axis=1)[:, None], 1)[:, 0]
        near, cosines = (part[:, :SIMILAR] for part in self._close_neighbours(trial))

        def similar_in(topics: np.ndarray) -> np.ndarray:
            held = survey.filed.members[near.ravel(), np.repeat(topics, near.shape[1])].reshape(near.shape) > 0
            return (held & (near != ABSENT) & (cosines >= ALIKE_FROM)).sum(axis=1)

        misfiled, stray = decision.chances(self._signs(beliefs, trial), handicap)
        home_share, here, there = others.max(axis=1) / (1 - own), similar_in(labels), similar_in(home)
        return Ruling(
            misfiled=misfiled,
            stray=stray,
            home=home,
            home_share=home_share,
            has_home=((home_share >= LIKELY_HOME) & (misfiled >= stray)) | (2 * there >= SIMILAR),
            excused=(survey.filed.sizes[labels] < SMALLEST_FOLDER) | ((here >= COMPANY) & (2 * here >= there)),
            topics=beliefs.topics,
            chances=beliefs.chances,
        )

    def _pooled(self, beliefs: Beliefs, trial: Trial) -> Beliefs:
        """Each message gets the mean of its group: geometric for its own topic, and plain for the others."""
        _, groups, sizes = np.unique(trial.groups, return_inverse=True, return_counts=True)
        own = np.exp(np.bincount(groups, np.log(beliefs.chances[:, 0] + 1e-12)) / sizes)[groups]
        mean_own = (np.bincount(groups, beliefs.chances[:, 0]) / sizes)[groups]
        # The candidates of the group's first message, which states the subject, serve for all.
        by_date = np.lexsort((self._survey.mail.days[self._survey.rows[trial.placements]], groups))
        topics = beliefs.topics[by_date[np.cumsum(sizes) - sizes]][groups]
        totals = self._by_topic(beliefs, groups, len(sizes))[np.repeat(groups, topics.shape[1]), topics.ravel()]
        chances = totals.reshape(topics.shape) / sizes[groups, None] * ((1 - own) / (1 - mean_own + 1e-9))[:, None]
        chances[:, 0] = own
        return Beliefs(topics, chances, (np.bincount(groups, beliefs.familiarity) / sizes)[groups])
