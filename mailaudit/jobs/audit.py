"""Judge every filed message of one account."""

from mailaudit.domain import Audit, Finding, Method, Verdict
from mailaudit.embed.recipe import PAPER
from mailaudit.jobs.filing import load_filing
from mailaudit.jobs.learn import learn
from mailaudit.jobs.paper import judge_by_the_paper
from mailaudit.jobs.workspace import Workspace


def audit(work: Workspace, method: Method) -> Audit:
    """Works from the mirror as it stands."""
    with work.store() as store, store.locked():
        filing = load_filing(store, work.account)
        if obstacle := filing.obstacle():
            return Audit(work.name, obstacle=obstacle)
        space = learn(store, PAPER, filing.numbers, work.progress)
        with work.progress("Judging", None):
            verdicts = judge_by_the_paper(space, filing, store.messages.envelopes(filing.numbers))
    return Audit(work.name, sorted(verdicts, key=_rank), len(filing.topics))


def _rank(finding: Finding) -> tuple[int, float, str]:
    score = finding.stray_score if finding.verdict == Verdict.STRAY else finding.misfile_score
    return [Verdict.MISFILED, Verdict.STRAY, Verdict.OK].index(finding.verdict), -score, finding.envelope.fingerprint
