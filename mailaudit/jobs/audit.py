"""Judge every filed message of one account."""

import time
from collections import Counter
from dataclasses import replace

import numpy as np

from mailaudit.detect.beliefs import fit_ranker
from mailaudit.detect.judge import REPORT_FROM, SMALLEST_FOLDER, judge
from mailaudit.domain import Audit, Finding, Method, Verdict
from mailaudit.embed.recipe import PAPER
from mailaudit.jobs.filing import Filing, load_filing
from mailaudit.jobs.findings import Findings
from mailaudit.jobs.learn import learn
from mailaudit.jobs.model import Model, load_model, ranker_for, recollection
from mailaudit.jobs.paper import judge_by_the_paper
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore
from mailaudit.store.findings import Outcome

FEWEST_MESSAGES = 30
RECENT_ANSWERS = 30
REJECTIONS_OF_A_PAIR = 3


def audit(work: Workspace, method: Method = Method.MAIL) -> Audit:
    """Works from the mirror as it stands."""
    with work.store() as store, store.locked():
        result = _judge(store, work, method)
        if method == Method.MAIL:
            with store.transaction():
                store.findings.replace(result.findings)
                store.notes.audited(time.time(), result)
        return result


def _judge(store: AccountStore, work: Workspace, method: Method) -> Audit:
    filing = load_filing(store, work.account)
    result = Audit(work.name, topics=len(np.unique(filing.folder_ids)))
    if obstacle := filing.obstacle() or (too_little(filing) if method == Method.MAIL else ""):
        return replace(result, verdicts=filing.unjudged(), obstacle=obstacle)
    if method == Method.PAPER:
        space = learn(store, PAPER, filing.numbers, work)
        with work.progress("Judging", None):
            return replace(result, verdicts=sorted(judge_by_the_paper(space, filing), key=_rank))
    model = load_model(store, filing, work)
    with work.progress("Judging", None):
        findings = findings_of(store, model)
        verdicts = sorted(findings.verdicts(), key=_rank)
        return replace(result, verdicts=verdicts, proposals=findings.proposals(), twins=findings.twins())


def findings_of(store: AccountStore, model: Model) -> Findings:
    filing, outcomes = model.filing, store.findings.outcomes(RECENT_ANSWERS)
    ranker = ranker_for(store, model, "audit", lambda: fit_ranker(model.survey))
    with recollection(store, model, ranker) as believe:
        allowed = filing.kept_pairs + _rejected_pairs(filing, store.findings.outcomes())
        judgement = judge(model.survey, ranker, allowed, believe)
    return Findings(model, judgement, judgement.reported(_threshold(outcomes)), filing.shared | filing.kept)


def _threshold(recent: list[Outcome]) -> float:
    """Rises towards certainty as more of the recent findings are rejected."""
    rejected = sum(not one.accepted for one in recent) / (len(recent) + 5)
    return REPORT_FROM + (0.98 - REPORT_FROM) * float(np.clip((rejected - 0.2) / 0.6, 0, 1))


def _rejected_pairs(filing: Filing, outcomes: list[Outcome]) -> list[tuple[int, int]]:
    """Moves from one topic to another that the user keeps turning down."""
    balance: Counter[tuple[int, int]] = Counter()
    for one in outcomes:
        if one.folder in filing.label_of and one.suggested in filing.label_of:
            balance[filing.label_of[one.folder], filing.label_of[one.suggested]] += -2 if one.accepted else 1
    return [pair for pair, rejections in balance.items() if rejections >= REJECTIONS_OF_A_PAIR]


def too_little(filing: Filing) -> str:
    if len(filing.numbers) >= FEWEST_MESSAGES and np.count_nonzero(np.bincount(filing.labels) >= SMALLEST_FOLDER) > 1:
        return ""
    return (
        f"There is too little filed mail to judge: it takes {FEWEST_MESSAGES} messages, "
        f"and two folders of at least {SMALLEST_FOLDER}."
    )


def _rank(finding: Finding) -> tuple[int, float, str]:
    score = finding.confidence or (finding.stray_score if finding.verdict == Verdict.STRAY else finding.misfile_score)
    return [Verdict.MISFILED, Verdict.STRAY, Verdict.OK].index(finding.verdict), -score, finding.envelope.fingerprint
