"""How well the mail model does on one mailbox, measured on its own history."""

from dataclasses import dataclass

import numpy as np

from mailaudit.detect import advisor
from mailaudit.detect.beliefs import blocks, fit_ranker
from mailaudit.detect.filed import Filed, Mail
from mailaudit.detect.judge import judge
from mailaudit.detect.planting import plant
from mailaudit.detect.survey import Survey

REPLAY_STEPS = 10
MOST_REPLAYED = 5000


@dataclass(frozen=True)
class Replay:
    """By replayed placement."""

    placements: np.ndarray
    topics: np.ndarray  # (placements, 3) as suggested
    confidence: np.ndarray  # of the first
    by_sender: np.ndarray  # where the sender's mail went lately


@dataclass(frozen=True)
class Drill:
    """Counts of one round of planted faults."""

    misfiled: int
    misfiled_found: int
    right_home: int
    strays: int
    strays_found: int
    reported: int


def replay(survey: Survey) -> Replay:
    """Suggest folders for the later half of the mail, each step knowing only the filing before it."""
    history = advisor.in_date_order(survey)
    start = max(len(history) // 2, len(history) - MOST_REPLAYED)
    parts = []
    for number, (first, stop) in enumerate(advisor.steps(start, len(history), REPLAY_STEPS)):
        if number % 3 == 0:
            ranker = advisor.fit_advisor(survey, history[:first])
        filed = advisor.as_of(survey, history[:first])
        step = history[first:stop]
        for block in blocks(step[np.diff(filed.members.indptr)[survey.rows[step]] == 0]):
            queries = advisor.unseen(survey, filed, block)
            topics, chances = advisor.advise(filed, queries, ranker)
            parts.append((block, topics[:, :3], chances[:, 0], _sender_rule(filed, queries.mail)))
    if not parts:
        return Replay(np.zeros(0, int), np.zeros((0, 3), int), np.zeros(0), np.zeros(0, int))
    return Replay(*map(np.concatenate, zip(*parts, strict=True)))


def _sender_rule(filed: Filed, mail: Mail) -> np.ndarray:
    rows = filed.kin("sender", mail.keys, mail.days)
    return (filed.votes(rows, np.ones(rows.shape)) + 1e-9 * filed.sizes).argmax(axis=1)


def drill(survey: Survey, seed: int) -> Drill:
    planted = plant(survey, seed)
    judgement = judge(planted.survey, fit_ranker(planted.survey))
    reported = judgement.reported()
    found = planted.misfiled & reported
    sent_home = found & judgement.has_home & (judgement.home == survey.labels)
    return Drill(
        *(
            int(mask.sum())
            for mask in (planted.misfiled, found, sent_home, planted.stray, planted.stray & reported, reported)
        )
    )


def flat_map(survey: Survey, rows: np.ndarray) -> np.ndarray:
    """(rows, 2) in [0, 1]: similar messages lie near each other."""
    from sklearn.manifold import TSNE

    noise = np.random.default_rng(0).normal(0, 1e-4, (len(rows), max(2, survey.vectors.shape[1])))
    points = TSNE(perplexity=min(30, (len(rows) - 1) / 3), max_iter=500, random_state=0).fit_transform(
        survey.vectors[rows] + noise
    )
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
