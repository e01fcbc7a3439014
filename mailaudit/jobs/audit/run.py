"""Judge every filed message of one account."""

import time
from collections import Counter
from dataclasses import replace

import numpy as np

from mailaudit.domain import Audit, Finding, Method, Verdict
from mailaudit.embed.recipe import PAPER
from mailaudit.jobs.answers.open import remember_offers
from mailaudit.jobs.audit.paper import judge_by_the_paper
from mailaudit.jobs.learning.load import Model, load_model, load_placements, ranker_for, score_cache
from mailaudit.jobs.learning.space import learn
from mailaudit.jobs.workspace import Workspace
from mailaudit.model.audit.findings import Findings
from mailaudit.model.audit.judge import REPORT_FROM, SMALLEST_FOLDER, judge
from mailaudit.model.placements import Placements
from mailaudit.store.account import AccountStore
from mailaudit.store.findings import Outcome

FEWEST_MESSAGES = 30
RECENT_ANSWERS = 30
REJECTIONS_OF_A_PAIR = 3


def audit(work: Workspace, method: Method = Method.MAIL, *, shown: bool = False) -> Audit:
    """Works from the mirror as it stands. shown: whether the user is about to see the findings."""
    with work.store() as store, store.locked():
        result = _judge(store, work, method)
        if method == Method.MAIL:
            with store.transaction():
                store.findings.replace(result.findings)
                store.notes.audited(time.time(), result)
        if shown:
            remember_offers(store, ((one.envelope, one.folder, one.suggested) for one in result.findings))
        return result


def _judge(store: AccountStore, work: Workspace, method: Method) -> Audit:
    placements = load_placements(store, work.account)
    result = Audit(work.name, topics=len(np.unique(placements.folder_ids)))
    if obstacle := placements.obstacle() or (too_little(placements) if method == Method.MAIL else ""):
        return replace(result, verdicts=placements.unjudged(), obstacle=obstacle)
    if method == Method.PAPER:
        space = learn(store, PAPER, placements.numbers, work)
        with work.progress("Judging", None):
            return replace(result, verdicts=sorted(judge_by_the_paper(space, placements), key=_rank))
    model = load_model(store, placements, work)
    with work.progress("Judging", None):
        findings = findings_of(store, model)
        verdicts = sorted(findings.verdicts(), key=_rank)
        return replace(result, verdicts=verdicts, proposals=findings.proposals(), twins=findings.twins())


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


def _rank(finding: Finding) -> tuple[int, float, str]:
    score = finding.confidence or (finding.stray_score if finding.verdict == Verdict.STRAY else finding.misfile_score)
    return [Verdict.MISFILED, Verdict.STRAY, Verdict.OK].index(finding.verdict), -score, finding.envelope.fingerprint
