"""The mail model's judgement of every placement."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mailaudit.embed.nearest import ABSENT
from mailaudit.embed.recipe import MAIL
from mailaudit.model.audit import decision
from mailaudit.model.audit.baseline import FolderBaseline
from mailaudit.model.audit.scores import Holdout, TopicScores, by_thread, in_conversation, pooled, score_topics, singly
from mailaudit.model.corpus import Corpus
from mailaudit.model.ranker import Ranker
from mailaudit.model.reasons import ALIKE_FROM
from mailaudit.model.wording import SIMILAR

# Report what is out of place with at least this probability.
REPORT_FROM = 0.72
# A folder this small has no character yet that a message could be out of.
SMALLEST_FOLDER = 5
# With this many of its ten most similar messages beside it, it is one of a kind that the owner keeps there.
COMPANY = 2
# Misfiled needs one other folder with this much of the probability; otherwise it is a stray.
LIKELY_HOME, CLEAR_HOME = 0.4, 0.8
# Whole threads are filed wrongly less often than single messages, by this much in log odds.
THREAD_HANDICAP = 0.5
FEWEST_WORDS = 3

Scorer = Callable[[Corpus, Holdout, Ranker], TopicScores]


@dataclass(frozen=True)
class Ruling:
    """By placement."""

    misfiled: np.ndarray
    stray: np.ndarray
    home: np.ndarray  # the likeliest other topic
    home_share: np.ndarray  # its probability, of that of all other topics
    has_home: np.ndarray  # whether it is misfiled, not a stray, if it is out of place
    excused: np.ndarray  # whether its folder is too small to judge by, or holds too much mail like it
    topics: np.ndarray  # as in TopicScores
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
    corpus: Corpus, ranker: Ranker, allowed: Iterable[tuple[int, int]] = (), score_topics: Scorer = score_topics
) -> Judgement:
    """allowed: as for FolderBaseline."""
    messages, threads = singly(corpus), by_thread(corpus)
    scores = score_topics(corpus, messages, ranker)
    baseline = FolderBaseline(corpus, scores, allowed)
    ruling = _rule(corpus, baseline, scores, messages, 0)
    # What was said in a conversation, or says next to nothing, is no stray for being unlike the rest.
    ruling.excused[~ruling.has_home & (in_conversation(corpus) | _says_little(corpus))] = True
    if len(threads.placements):
        together = _rule(
            corpus, baseline, pooled(corpus, score_topics(corpus, threads, ranker), threads), threads, THREAD_HANDICAP
        )
        _overrule(ruling, together, threads.placements)
    return Judgement(**vars(ruling), twins=baseline.twins)


def _rule(corpus: Corpus, baseline: FolderBaseline, scores: TopicScores, holdout: Holdout, handicap: float) -> Ruling:
    labels = corpus.labels[holdout.placements]
    own, others = baseline.split(scores, labels)
    home = np.take_along_axis(scores.topics, others.argmax(axis=1)[:, None], 1)[:, 0]
    near, cosines = holdout.neighbours(corpus, SIMILAR)

    def similar_in(topics: np.ndarray) -> np.ndarray:
        held = corpus.tables.members[near.ravel(), np.repeat(topics, near.shape[1])].reshape(near.shape) > 0
        return (held & (near != ABSENT) & (cosines >= ALIKE_FROM)).sum(axis=1)

    misfiled, stray = decision.chances(baseline.signs(scores, holdout), handicap)
    home_share, here, there = others.max(axis=1) / (1 - own), similar_in(labels), similar_in(home)
    return Ruling(
        misfiled=misfiled,
        stray=stray,
        home=home,
        home_share=home_share,
        has_home=((home_share >= LIKELY_HOME) & (misfiled >= stray)) | (2 * there >= SIMILAR),
        excused=(corpus.tables.sizes[labels] < SMALLEST_FOLDER) | ((here >= COMPANY) & (2 * here >= there)),
        topics=scores.topics.copy(),
        chances=scores.chances.copy(),
    )


def _overrule(alone: Ruling, together: Ruling, placements: np.ndarray) -> None:
    """Where the case against the whole thread is the stronger one, it takes the place of that against the message."""
    # A thread's nearest mail is its own, so there is no telling whether it is a stray: it needs a clear home.
    misfiled = together.misfiled * np.minimum(1, together.home_share / CLEAR_HOME)
    stray = np.minimum(alone.stray[placements], 1 - misfiled)
    together = replace(together, misfiled=misfiled, stray=stray, has_home=together.home_share >= LIKELY_HOME)
    wins = (misfiled > (alone.misfiled + alone.stray * ~alone.excused)[placements]) & ~together.excused
    for name, column in vars(alone).items():
        column[placements[wins]] = getattr(together, name)[wins]


def _says_little(corpus: Corpus) -> np.ndarray:
    is_word = ~np.isin(corpus.lexicon.marks, [ord(mark) for mark in MAIL.parts])
    return (corpus.tables.has_term @ is_word.astype(np.float32))[corpus.rows] < FEWEST_WORDS
