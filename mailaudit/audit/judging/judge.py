"""The mail model's judgement of every placement."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mailaudit.audit.judging import rates
from mailaudit.audit.judging.baseline import FolderBaseline, home_chances
from mailaudit.audit.judging.decision import COLUMNS, Fault, likelihood_ratios
from mailaudit.audit.judging.restraint import catch_alls, is_about_something_else, named_in_subject
from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.nearest import ABSENT
from mailaudit.embed.packed import ROWS_AT_ONCE
from mailaudit.model.corpus import Corpus
from mailaudit.model.held_out import (
    SINGLY,
    Holdout,
    TopicScores,
    by_thread,
    in_conversation,
    pooled,
    score_topics,
    singly,
)
from mailaudit.model.ranker import Ranker
from mailaudit.model.reasons import ALIKE_FROM
from mailaudit.model.weights import REPORT_FROM
from mailaudit.model.wording import SIMILAR

# Much of what seems to belong in a catch-all was picked out of it on purpose, and little is gained by moving it back.
INTO_A_CATCH_ALL_FROM = 0.95
# A folder this small has no character yet that a message could be out of.
SMALLEST_FOLDER = 5
# With this many of its ten most similar messages beside it, it is one of a kind that the owner keeps there.
COMPANY = 2
# If two folders have this much of the probability, and hold some of its most similar messages, it is no stray.
TWO_HOMES, SOME = 0.8, 3
# What the owner took out of one topic and put in another is this much less often a fault.
CONSIDERED = 1 / 3

Scorer = Callable[[Corpus, Holdout, Ranker], TopicScores]


@dataclass(frozen=True)
class Standing:
    """Where each placement seems to belong, if not where it is."""

    topics: np.ndarray  # as in TopicScores
    homes: np.ndarray  # for each of topics, its probability of that of all other topics
    is_wanted: np.ndarray  # whether one or two other topics plainly hold mail like it
    excused: np.ndarray  # whether its folder is too small to judge by, holds much mail like it, or is its subject


@dataclass(frozen=True)
class Judgement(Standing):
    """By placement."""

    misfiled: np.ndarray
    stray: np.ndarray
    has_home: np.ndarray  # whether it is misfiled, not a stray, if it is out of place
    twins: list[tuple[int, int, float]]  # two topics and their overlap
    catch_alls: np.ndarray  # topics

    @cached_property
    def out_of_place(self) -> np.ndarray:
        return self.misfiled + self.stray

    @cached_property
    def home(self) -> np.ndarray:
        """The likeliest other topic."""
        return np.take_along_axis(self.topics, self.homes.argmax(axis=1)[:, None], 1)[:, 0]

    def reported(self, threshold: float = REPORT_FROM) -> np.ndarray:
        """Nothing is sent to a folder that is less likely than the one it is in."""
        is_better = ~self.has_home | (self.out_of_place * self.homes.max(axis=1) > 1 - self.out_of_place)
        least = np.where(self.has_home & np.isin(self.home, self.catch_alls), INTO_A_CATCH_ALL_FROM, 0)
        return ~self.excused & is_better & (self.out_of_place >= np.maximum(threshold, least))


@dataclass(frozen=True)
class Hearing:
    """All that is known before the decision: of every placement alone, and of some together with their threads."""

    signs: np.ndarray
    alone: Standing
    in_threads: np.ndarray
    thread_signs: np.ndarray
    together: Standing | None
    thread_sizes: np.ndarray  # by placement
    weights: np.ndarray  # as in Corpus
    is_no_stray: np.ndarray
    twins: list[tuple[int, int, float]]
    catch_alls: np.ndarray


def judge(
    corpus: Corpus,
    ranker: Ranker,
    allowed: Iterable[tuple[int, int]] = (),
    score_topics: Scorer = score_topics,
    answers: rates.Feedback | None = None,
) -> Judgement:
    """allowed: as for FolderBaseline."""
    return decide(hear(corpus, ranker, allowed, score_topics), answers or rates.Feedback())


def hear(
    corpus: Corpus, ranker: Ranker, allowed: Iterable[tuple[int, int]] = (), score_topics: Scorer = score_topics
) -> Hearing:
    messages, threads = singly(corpus), by_thread(corpus)
    scores = score_topics(corpus, messages, ranker)
    baseline = FolderBaseline(corpus, scores, allowed)
    signs, alone = _weighed(corpus, baseline, scores, messages)
    thread_signs, together, sizes = np.zeros((0, len(COLUMNS))), None, np.ones(len(corpus.rows))
    if len(threads.placements):
        thread_signs, together = _weighed(corpus, baseline, score_topics(corpus, threads, ranker), threads)
        sizes[threads.placements] = threads.sizes
    return Hearing(
        signs=signs,
        alone=alone,
        in_threads=threads.placements,
        thread_signs=thread_signs,
        together=together,
        thread_sizes=sizes,
        weights=corpus.weights,
        # What was said in a conversation is no stray for being unlike the rest.
        is_no_stray=in_conversation(corpus) | ~is_about_something_else(corpus, scores.chances[:, 0]),
        twins=baseline.twins,
        catch_alls=catch_alls(corpus),
    )


def decide(hearing: Hearing, answers: rates.Feedback) -> Judgement:
    ratios = likelihood_ratios(hearing.signs, hearing.thread_signs, hearing.in_threads)
    ratios *= np.where(answers.kept, 0, np.where(hearing.weights > 1, CONSIDERED, 1))[:, None]
    by_owner = hearing.weights >= 1
    own_rates = rates.own_rates(ratios[by_owner], hearing.thread_sizes[by_owner], answers.accepted)
    chances = rates.chances(ratios, own_rates * np.exp(answers.shift))
    misfiled, stray = chances[:, : Fault.STRAY].sum(axis=1), chances[:, Fault.STRAY]
    standing = Standing(**{name: column.copy() for name, column in vars(hearing.alone).items()})
    if hearing.together:
        # Where the case against the whole thread is the stronger one, it takes the place of that against the message.
        wins = 2 * chances[hearing.in_threads, Fault.THREAD] > misfiled[hearing.in_threads]
        for name, column in vars(standing).items():
            column[hearing.in_threads[wins]] = getattr(hearing.together, name)[wins]
    has_home = (misfiled >= stray) | standing.is_wanted
    standing.excused[~has_home & hearing.is_no_stray] = True
    # What is never reported must not claim the confidence of a finding.
    restraint = np.where(standing.excused, REPORT_FROM, 1)
    return Judgement(
        **vars(standing),
        misfiled=misfiled * restraint,
        stray=stray * restraint,
        has_home=has_home,
        twins=hearing.twins,
        catch_alls=hearing.catch_alls,
    )


def _weighed(
    corpus: Corpus, baseline: FolderBaseline, scores: TopicScores, holdout: Holdout
) -> tuple[np.ndarray, Standing]:
    """The signs and the standing, worked out for a block of whole groups at a time."""
    count, order = len(holdout.groups), np.argsort(holdout.groups, kind="stable")
    cuts = np.unique(np.searchsorted(holdout.groups[order], holdout.groups[order[::ROWS_AT_ONCE]]))
    signs = np.empty((count, len(COLUMNS)), np.float32)
    standing = Standing(np.empty_like(scores.topics), np.empty_like(scores.chances), *np.empty((2, count), bool))

    def weigh(block: np.ndarray) -> None:
        held_out, own = holdout.only(block), scores.only(block)
        if holdout.name == SINGLY:
            signs[block] = baseline.signs(own, held_out).matrix()
        else:
            own = pooled(corpus, own, held_out)
            signs[block] = held_out.means(baseline.signs(own, held_out).matrix())
        for name, column in vars(_standing(corpus, baseline, own, held_out)).items():
            getattr(standing, name)[block] = column

    on_all_cores(weigh, np.split(order, cuts[1:]))
    return signs, standing


def _standing(corpus: Corpus, baseline: FolderBaseline, scores: TopicScores, holdout: Holdout) -> Standing:
    labels = corpus.labels[holdout.placements]
    own, others = baseline.split(scores, labels)
    homes = home_chances(own, others)
    best = np.argsort(-homes, axis=1, kind="stable")[:, :2]
    near, cosines = holdout.neighbours(corpus, SIMILAR)

    def similar_in(topics: np.ndarray) -> np.ndarray:
        is_there = corpus.tables.members[near.ravel(), np.repeat(topics, near.shape[1])].reshape(near.shape) > 0
        return (is_there & (near != ABSENT) & (cosines >= ALIKE_FROM)).sum(axis=1)

    best_topics = np.take_along_axis(scores.topics, best, 1)
    here, there, second = map(similar_in, (labels, *best_topics.T))
    two_homes = np.take_along_axis(homes, best, 1).sum(axis=1) >= TWO_HOMES
    has_company = (here >= COMPANY) & (2 * here >= there)
    excused = (corpus.tables.sizes[labels] < SMALLEST_FOLDER) | has_company
    if len(rest := np.flatnonzero(~excused)):
        is_named = named_in_subject(
            corpus, holdout.placements[rest], np.column_stack([labels, best_topics[:, 0]])[rest]
        )
        excused[rest] = is_named[:, 0] & ~is_named[:, 1]
    return Standing(
        topics=scores.topics,
        homes=homes,
        is_wanted=(2 * there >= SIMILAR) | (two_homes & (there > 0) & (there + second >= SOME)),
        excused=excused,
    )
