"""How well the mail model does on one mailbox, measured on its own history."""

from dataclasses import dataclass

import numpy as np

from mailaudit.model import suggest
from mailaudit.model.audit.judge import judge
from mailaudit.model.audit.scores import blocks, fit_ranker
from mailaudit.model.corpus import Corpus
from mailaudit.model.quality.planting import plant
from mailaudit.model.tables import EvidenceTables, MessageArrays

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
class PlantedRun:
    """Counts of one round of planted faults."""

    misfiled: int
    misfiled_found: int
    right_home: int
    strays: int
    strays_found: int
    reported: int


def replay(corpus: Corpus) -> Replay:
    """Suggest folders for the later half of the mail, each step knowing only the filing before it."""
    history = suggest.in_date_order(corpus)
    start = max(len(history) // 2, len(history) - MOST_REPLAYED)
    parts = []
    for number, (first, stop) in enumerate(suggest.steps(start, len(history), REPLAY_STEPS)):
        if number % 3 == 0:
            ranker = suggest.fit_suggester(corpus, history[:first])
        tables = suggest.as_of(corpus, history[:first])
        step = history[first:stop]
        for block in blocks(step[np.diff(tables.members.indptr)[corpus.rows[step]] == 0]):
            queries = suggest.unseen(corpus, tables, block)
            topics, chances = suggest.rank_topics(tables, queries, ranker)
            parts.append((block, topics[:, :3], chances[:, 0], _sender_rule(tables, queries.mail)))
    if not parts:
        return Replay(np.zeros(0, int), np.zeros((0, 3), int), np.zeros(0), np.zeros(0, int))
    return Replay(*map(np.concatenate, zip(*parts, strict=True)))


def _sender_rule(tables: EvidenceTables, mail: MessageArrays) -> np.ndarray:
    rows = tables.tied("sender", mail.keys, mail.days)
    return (tables.votes(rows, np.ones(rows.shape)) + 1e-9 * tables.sizes).argmax(axis=1)


def planted_run(corpus: Corpus, seed: int) -> PlantedRun:
    planted = plant(corpus, seed)
    judgement = judge(planted.corpus, fit_ranker(planted.corpus))
    reported = judgement.reported()
    found = planted.misfiled & reported
    sent_home = found & judgement.has_home & (judgement.home == corpus.labels)
    return PlantedRun(
        *(
            int(mask.sum())
            for mask in (planted.misfiled, found, sent_home, planted.stray, planted.stray & reported, reported)
        )
    )


def flat_map(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """(rows, 2) in [0, 1]: similar messages lie near each other."""
    from sklearn.manifold import TSNE

    noise = np.random.default_rng(0).normal(0, 1e-4, (len(rows), max(2, corpus.vectors.shape[1])))
    points = TSNE(perplexity=min(30, (len(rows) - 1) / 3), max_iter=500, random_state=0).fit_transform(
        corpus.vectors[rows] + noise
    )
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
