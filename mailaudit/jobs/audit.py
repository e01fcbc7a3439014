"""Judge every filed message of one account."""

from dataclasses import replace

import numpy as np

from mailaudit.detect.beliefs import fit_ranker
from mailaudit.detect.judge import SMALLEST_FOLDER, judge
from mailaudit.domain import Audit, Finding, Method, Verdict
from mailaudit.embed.recipe import PAPER
from mailaudit.jobs.filing import Filing, load_filing
from mailaudit.jobs.findings import Findings
from mailaudit.jobs.learn import learn
from mailaudit.jobs.model import Model, load_model, ranker_for
from mailaudit.jobs.paper import judge_by_the_paper
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore

FEWEST_MESSAGES = 30


def audit(work: Workspace, method: Method = Method.MAIL) -> Audit:
    """Works from the mirror as it stands."""
    with work.store() as store, store.locked():
        filing = load_filing(store, work.account)
        result = Audit(work.name, topics=len(np.unique(filing.folder_ids)))
        if obstacle := filing.obstacle() or (too_little(filing) if method == Method.MAIL else ""):
            return replace(result, verdicts=filing.unjudged(), obstacle=obstacle)
        if method == Method.PAPER:
            space = learn(store, PAPER, filing.numbers, work.progress)
            with work.progress("Judging", None):
                return replace(result, verdicts=sorted(judge_by_the_paper(space, filing), key=_rank))
        model = load_model(store, filing, work.progress)
        with work.progress("Judging", None):
            findings = findings_of(store, model)
            verdicts = sorted(findings.verdicts(), key=_rank)
            return replace(result, verdicts=verdicts, proposals=findings.proposals(), twins=findings.twins())


def findings_of(store: AccountStore, model: Model) -> Findings:
    judgement = judge(model.survey, ranker_for(store, model.filing, "audit", lambda: fit_ranker(model.survey)))
    return Findings(model, judgement, judgement.reported(), model.filing.shared)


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
