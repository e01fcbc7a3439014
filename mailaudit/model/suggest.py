"""Where new mail belongs. The evidence is the audit's; its weights are learnt by replaying the past."""

from itertools import pairwise

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.nearest import nearest_among
from mailaudit.model.corpus import Corpus
from mailaudit.model.evidence import Evidence, Queries, gather
from mailaudit.model.ranker import Ranker
from mailaudit.model.tables import EvidenceTables

# The replay covers the latest mail, in steps that each see only what came before.
REPLAY_STEPS = 12
REPLAY_MESSAGES = 3000
FADE_DAYS = 30
# However plain the case, owners sometimes choose otherwise.
SUREST = 0.96


def as_of(corpus: Corpus, known: np.ndarray) -> EvidenceTables:
    """These placements, with older mail counting for less, so that finished projects fade."""
    days = corpus.mail.days[corpus.rows[known]]
    weights = np.zeros(len(corpus.rows))
    weights[known] = corpus.weights[known] * (0.3 + np.exp((days - days.max()) / FADE_DAYS))
    return corpus.tables_for(weights)


def in_date_order(corpus: Corpus) -> np.ndarray:
    return np.argsort(corpus.mail.days[corpus.rows], kind="stable")


def steps(start: int, stop: int, count: int) -> list[tuple[int, int]]:
    return list(pairwise(np.unique(np.linspace(start, max(start, stop), count + 1).astype(int)).tolist()))


def unseen(corpus: Corpus, tables: EvidenceTables, placements: np.ndarray) -> Queries:
    """These placements' messages, as if they had just arrived."""
    rows, known = corpus.rows[placements], np.flatnonzero(np.diff(tables.members.indptr))
    lists = nearest_among(corpus.vectors, known, corpus.vectors[rows], corpus.neighbours.rows.shape[1], rows)
    return Queries(corpus.mail[rows], lists, sp.csr_array((len(rows), len(corpus.mail)), dtype=np.float32))


def fit_suggester(corpus: Corpus, history: np.ndarray) -> Ranker:
    """history: placements in date order."""
    parts, targets = [], []
    start = max(len(history) // 5, len(history) - REPLAY_MESSAGES, 10)
    for first, stop in steps(start, len(history), REPLAY_STEPS):
        tables, step = as_of(corpus, history[:first]), history[first:stop]
        # A copy of mail that is already filed is no test.
        step = step[np.diff(tables.members.indptr)[corpus.rows[step]] == 0]
        if len(step):
            new_topic = tables.sizes[corpus.labels[step]] == 0
            required = np.where(new_topic, tables.sizes.argmax(), corpus.labels[step])
            parts.append(gather(tables, unseen(corpus, tables, step), required))
            targets.append(np.where(new_topic, parts[-1].topics.shape[1], 0))
    return Ranker.fit(Evidence.joined(parts), np.concatenate(targets), open_ended=True) if parts else Ranker.untrained()


def rank_topics(tables: EvidenceTables, queries: Queries, ranker: Ranker) -> tuple[np.ndarray, np.ndarray]:
    """(queries, m) topics, best first, and the probability that the owner picks each."""
    evidence = gather(tables, queries)
    chances = SUREST * ranker.probabilities(evidence, open_ended=True)
    order = np.argsort(-chances, axis=1, kind="stable")
    return np.take_along_axis(evidence.topics, order, 1), np.take_along_axis(chances, order, 1)
