"""The findings about single messages and threads, in the light of what the owner has answered."""

from collections import Counter

import numpy as np

from mailaudit.jobs.learning.load import Model, ranker_for, score_cache
from mailaudit.model.audit.findings import Findings
from mailaudit.model.audit.judge import REPORT_FROM, SMALLEST_FOLDER, judge
from mailaudit.model.placements import Placements
from mailaudit.store.account import AccountStore
from mailaudit.store.findings import Outcome

FEWEST_MESSAGES = 30
RECENT_ANSWERS = 30
REJECTIONS_OF_A_PAIR = 3


def findings_of(store: AccountStore, model: Model) -> Findings:
    placements, outcomes = model.placements, store.findings.outcomes(RECENT_ANSWERS)
    ranker = ranker_for(store, model)
    with score_cache(store, model, ranker) as score_topics:
        allowed = placements.kept_pairs + _rejected_pairs(placements, store.findings.outcomes())
        judgement = judge(model.corpus, ranker, allowed, score_topics)
    return Findings(placements, model.corpus, judgement, judgement.reported(_threshold(outcomes)))


def _threshold(recent: list[Outcome]) -> float:
    """Rises towards certainty as more of the recent findings are rejected."""
    rejected = sum(not one.accepted for one in recent) / (len(recent) + 5)
    return REPORT_FROM + (0.98 - REPORT_FROM) * float(np.clip((rejected - 0.2) / 0.6, 0, 1))


def _rejected_pairs(placements: Placements, outcomes: list[Outcome]) -> list[tuple[int, int]]:
    """Moves from one topic to another that the user keeps turning down."""
    balance: Counter[tuple[int, int]] = Counter()
    for one in outcomes:
        if one.folder in placements.label_of and one.suggested in placements.label_of:
            balance[placements.label_of[one.folder], placements.label_of[one.suggested]] += -2 if one.accepted else 1
    return [pair for pair, rejections in balance.items() if rejections >= REJECTIONS_OF_A_PAIR]


def too_little(placements: Placements) -> str:
    if (
        len(placements.numbers) >= FEWEST_MESSAGES
        and np.count_nonzero(np.bincount(placements.labels) >= SMALLEST_FOLDER) > 1
    ):
        return ""
    return (
        f"There is too little filed mail to judge: it takes {FEWEST_MESSAGES} messages, "
        f"and two folders of at least {SMALLEST_FOLDER}."
    )
