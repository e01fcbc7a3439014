"""Where new mail belongs. The evidence is the audit's; its weights are learnt by replaying the past."""

from itertools import pairwise

import numpy as np
import scipy.sparse as sp

from mailaudit.detect.evidence import Evidence, Queries, gather
from mailaudit.detect.filed import Filed
from mailaudit.detect.ranker import Ranker
from mailaudit.detect.survey import Survey
from mailaudit.embed.nearest import nearest_among

# The replay covers the latest mail, in steps that each see only what came before.
REPLAY_STEPS = 12
REPLAY_MESSAGES = 3000
FADE_DAYS = 30
# However plain the case, owners sometimes choose otherwise.
SUREST = 0.96


def as_of(survey: Survey, known: np.ndarray) -> Filed:
    """These placements, with older mail counting for less, so that finished projects fade."""
    days = survey.mail.days[survey.rows[known]]
    weights = np.zeros(len(survey.rows))
    weights[known] = survey.weights[known] * (0.3 + np.exp((days - days.max()) / FADE_DAYS))
    return survey.filed_as(weights)


def in_date_order(survey: Survey) -> np.ndarray:
    return np.argsort(survey.mail.days[survey.rows], kind="stable")


def steps(start: int, stop: int, count: int) -> list[tuple[int, int]]:
    return list(pairwise(np.unique(np.linspace(start, max(start, stop), count + 1).astype(int)).tolist()))


def unseen(survey: Survey, filed: Filed, placements: np.ndarray) -> Queries:
    """These placements' messages, as if they had just arrived."""
    rows, known = survey.rows[placements], np.flatnonzero(np.diff(filed.members.indptr))
    lists = nearest_among(survey.vectors, known, survey.vectors[rows], survey.neighbours.rows.shape[1], rows)
    return Queries(survey.mail[rows], lists, sp.csr_array((len(rows), len(survey.mail)), dtype=np.float32))


def fit_advisor(survey: Survey, history: np.ndarray) -> Ranker:
    """history: placements in date order."""
    parts, targets = [], []
    start = max(len(history) // 5, len(history) - REPLAY_MESSAGES, 10)
    for first, stop in steps(start, len(history), REPLAY_STEPS):
        filed, step = as_of(survey, history[:first]), history[first:stop]
        # A copy of mail that is already filed is no test.
        step = step[np.diff(filed.members.indptr)[survey.rows[step]] == 0]
        if len(step):
            new_topic = filed.sizes[survey.labels[step]] == 0
            required = np.where(new_topic, filed.sizes.argmax(), survey.labels[step])
            parts.append(gather(filed, unseen(survey, filed, step), required))
            targets.append(np.where(new_topic, parts[-1].topics.shape[1], 0))
    return Ranker.fit(Evidence.joined(parts), np.concatenate(targets), open_ended=True) if parts else Ranker.untrained()


def advise(filed: Filed, queries: Queries, ranker: Ranker) -> tuple[np.ndarray, np.ndarray]:
    """(queries, m) topics, best first, and the probability that the owner picks each."""
    evidence = gather(filed, queries)
    chances = SUREST * ranker.probabilities(evidence, open_ended=True)
    order = np.argsort(-chances, axis=1, kind="stable")
    return np.take_along_axis(evidence.topics, order, 1), np.take_along_axis(chances, order, 1)
