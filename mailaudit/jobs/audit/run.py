"""Judge every filed message of one account."""

import time
from dataclasses import replace

import numpy as np

from mailaudit.domain import Audit, Finding, Method, Verdict
from mailaudit.embed.recipe import PAPER
from mailaudit.jobs.answers.open import remember_offers
from mailaudit.jobs.audit.paper import judge_by_the_paper
from mailaudit.jobs.audit.singles import findings_of, too_little
from mailaudit.jobs.learning.load import load_model, load_placements
from mailaudit.jobs.learning.space import learn
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore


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


def _rank(finding: Finding) -> tuple[int, float, str]:
    score = finding.confidence or (finding.stray_score if finding.verdict == Verdict.STRAY else finding.misfile_score)
    return [Verdict.MISFILED, Verdict.STRAY, Verdict.OK].index(finding.verdict), -score, finding.envelope.fingerprint
