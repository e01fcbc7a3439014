"""Judge every filed message of one account."""

from dataclasses import replace
from functools import partial

import numpy as np

from mailaudit.accounts.workspace import Workspace
from mailaudit.audit.old_drags import notice_old_drags
from mailaudit.audit.paper import judge_by_the_paper
from mailaudit.audit.singles import findings_of, too_little, unjudged
from mailaudit.config import caseless
from mailaudit.embed.recipe import PAPER
from mailaudit.findings.finding import Audit, Finding, Method, Proposal, Verdict
from mailaudit.findings.open import note_advice, remember_offers
from mailaudit.findings.stored import report, unanswered
from mailaudit.learning.beside_the_sync import beside_the_sync, check_nothing_is_forgotten
from mailaudit.learning.load import load_filing, load_placements
from mailaudit.learning.space import learn
from mailaudit.mishaps.splits import offer_the_rest
from mailaudit.model.placements import Placements
from mailaudit.proposer.grouping import spread
from mailaudit.proposer.proposer import name_groups
from mailaudit.proposer.tree import Tree
from mailaudit.store.account import AccountStore

# A name must set strays apart from so much of the other mail.
OTHER_SUBJECTS = 1000


def audit(work: Workspace, method: Method = Method.MAIL, *, shown: bool = False, everything: bool = False) -> Audit:
    """Works from the mirror as it stands.

    shown: whether the user is about to see the findings. everything: whether the mail that is in place is wanted too.
    """
    with work.store() as store:
        if method == Method.MAIL:
            # It looks at a few folders, as a sync does.
            with store.locked():
                offer_the_rest(store, work.account)
        result = beside_the_sync(store, partial(_judge_and_report, store, work, method, everything))
        if method == Method.MAIL:
            mishaps = {found.finding.envelope.id: found.finding for found in unanswered(store, only_mishaps=True)}
            others = (finding for finding in result.verdicts if finding.envelope.id not in mishaps)
            result = replace(result, verdicts=[*mishaps.values(), *others])
        if shown:
            remember_offers(store, ((found.envelope, found.folder, found.suggested) for found in result.findings))
        return result


def _judge_and_report(store: AccountStore, work: Workspace, method: Method, everything: bool) -> Audit:
    reading, result = store.messages.reading(), _judge(store, work, method, everything)
    if method == Method.MAIL:
        with store.transaction():
            check_nothing_is_forgotten(store, reading)
            report(store, result.findings)
            note_advice(store, result)
    return result


def _judge(store: AccountStore, work: Workspace, method: Method, everything: bool) -> Audit:
    placements = load_placements(store, work.account)
    in_mishaps = [member.message for member in store.mishaps.members() if member.is_open and method == Method.MAIL]
    audited = len(placements.numbers) + len(np.setdiff1d(in_mishaps, placements.numbers))
    result = Audit(work.name, audited=audited, topics=int(np.count_nonzero(np.bincount(placements.folder_ids))))
    if obstacle := placements.obstacle() or (too_little(placements) if method == Method.MAIL else ""):
        return replace(result, verdicts=unjudged(placements) if everything else [], obstacle=obstacle)
    if method == Method.PAPER:
        space = learn(store, PAPER, placements.numbers, work)
        with work.progress("Judging", None):
            return replace(result, verdicts=sorted(judge_by_the_paper(space, placements), key=_rank))
    filing = load_filing(store, placements, work)
    if notice_old_drags(store, work.account, filing):
        del filing
        return _judge(store, work, method, everything)
    with work.progress("Judging", None):
        findings = findings_of(store, filing)
        verdicts = sorted(findings.verdicts() if everything else findings.reported(), key=_rank)
        return replace(
            result,
            verdicts=verdicts,
            proposals=_proposals(store, placements, findings.stray_groups()),
            twins=findings.twins(),
        )


def _proposals(store: AccountStore, placements: Placements, groups: list[list[int]]) -> list[Proposal]:
    if not groups:
        return []
    taken = {caseless(folder.path) for folder in placements.folders.values()}
    tree = Tree([topic.name for topic in placements.topics], lambda path: caseless(path) not in taken)
    others = np.setdiff1d(placements.numbers, np.concatenate(groups)).tolist()
    *strays, sample = (list(store.messages.read(numbers)) for numbers in (*groups, spread(others, OTHER_SUBJECTS)))
    return [
        Proposal(path, phrases, tuple(message.envelope for message in group))
        for path, phrases, group in name_groups(strays, sample, tree, insist=False)
    ]


def _rank(finding: Finding) -> tuple[int, float, str]:
    score = finding.confidence or (finding.stray_score if finding.verdict == Verdict.STRAY else finding.misfile_score)
    return [Verdict.MISFILED, Verdict.STRAY, Verdict.OK].index(finding.verdict), -score, finding.envelope.fingerprint
