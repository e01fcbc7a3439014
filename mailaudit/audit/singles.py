"""The findings about single messages and threads, in the light of what the owner has answered."""

from collections import Counter

import numpy as np

from mailaudit.accounts.rulebook import RuleBook
from mailaudit.audit.caches import score_cache
from mailaudit.audit.judging.findings import FindingBuilder
from mailaudit.audit.judging.judge import SMALLEST_FOLDER, Judgement, judge
from mailaudit.audit.judging.rates import Feedback, shift_for
from mailaudit.audit.records import FindingShifts
from mailaudit.findings.finding import Finding, Verdict
from mailaudit.learning.load import FiledMail, ranker_for
from mailaudit.model.placements import Placements
from mailaudit.model.weights import REPORT_FROM
from mailaudit.store.account import AccountStore
from mailaudit.store.findings import AnsweredFinding

FEWEST_MESSAGES = 30
RECENT_ANSWERS = 50
REJECTIONS_OF_A_PAIR = 3


def findings_of(store: AccountStore, filing: FiledMail) -> FindingBuilder:
    placements, outcomes = filing.placements, store.findings.outcomes()
    shifts = store.records.get(FindingShifts).by_message
    recent = outcomes[:RECENT_ANSWERS]
    shifted_by = [shifts.get(outcome.message, 0.0) for outcome in recent]
    answers = Feedback(
        kept=placements.shared | placements.kept,
        accepted=sum(outcome.accepted for outcome in outcomes),
        shift=shift_for(
            [outcome.confidence for outcome in recent], shifted_by, [outcome.accepted for outcome in recent]
        ),
    )
    ranker = ranker_for(store, filing)
    with score_cache(store, filing, ranker) as score_topics:
        allowed = placements.kept_pairs + _rejected_pairs(placements, outcomes)
        judgement = judge(filing.corpus, ranker, allowed, score_topics, answers)
        score_topics.note_doubts(judgement.out_of_place)
    book, reported = RuleBook(store), judgement.reported(REPORT_FROM)
    overruled = _overruled(book, filing, judgement, reported)
    reported &= ~overruled
    shifts |= dict.fromkeys(placements.numbers[placements.messages[reported]].tolist(), answers.shift)
    store.records.put(FindingShifts({message: shift for message, shift in shifts.items() if shift}))
    return FindingBuilder(placements, filing.corpus, judgement, reported, overruled, book.closed_paths)


def _overruled(book: RuleBook, filing: FiledMail, judgement: Judgement, reported: np.ndarray) -> np.ndarray:
    """By placement: whether it lies in a closed folder, or a rule stands against its finding."""
    placements, corpus = filing.placements, filing.corpus
    overruled, ids = (
        np.isin(placements.folder_ids, list(book.closed)),
        {f.path: f.id for f in placements.folders.values()},
    )
    for at in np.flatnonzero(reported).tolist() if book else ():
        home = ids.get(corpus.folder_of(corpus.rows[at], judgement.home[at])) if judgement.has_home[at] else None
        envelope = placements.envelopes[placements.messages[at]]
        overruled[at] = bool(book.objection(envelope, int(placements.folder_ids[at]), home))
    return overruled


def _rejected_pairs(placements: Placements, outcomes: list[AnsweredFinding]) -> list[tuple[int, int]]:
    """Moves from one topic to another that the user keeps turning down."""
    balance: Counter[tuple[int, int]] = Counter()
    for outcome in outcomes:
        if outcome.folder in placements.label_of and outcome.suggested in placements.label_of:
            balance[placements.label_of[outcome.folder], placements.label_of[outcome.suggested]] += (
                -2 if outcome.accepted else 1
            )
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


def unjudged(placements: Placements) -> list[Finding]:
    places = zip(placements.envelopes, placements.first_placements.tolist(), strict=True)
    return [Finding(envelope, placements.path(at), Verdict.OK, None, -1.0, 0.0) for envelope, at in places]
