"""Everything that the mail model has to say about one message."""

from dataclasses import dataclass, replace

import numpy as np

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.lookup import origin_of
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.audit.judging.findings import FindingBuilder
from mailaudit.audit.singles import findings_of, too_little
from mailaudit.errors import MailauditError
from mailaudit.findings.finding import Finding
from mailaudit.findings.open import remember_offers
from mailaudit.findings.stored import unanswered
from mailaudit.learning.beside_the_sync import beside_the_sync
from mailaudit.learning.load import FiledMail, load_filing, load_placements
from mailaudit.learning.online import up_to_date
from mailaudit.learning.suggest import Suggester
from mailaudit.mail.message import Envelope, Message
from mailaudit.model.suggestion import GUESS_BELOW, Example, Suggestion
from mailaudit.model.wording import SIMILAR
from mailaudit.plans.history import MessageEvent, deletion_of
from mailaudit.views.row import AboutMail, Hidden, InAccount

CANDIDATES, SHOWN_FROM = 3, 0.005


@dataclass(frozen=True)
class Explanation(AboutMail, InAccount):
    folders: tuple[str, ...]
    finding: Hidden[Finding | None]  # None where it is not audited. Its keys join these in the row
    candidates: tuple[Suggestion, ...]
    nearest: tuple[Example, ...]
    leave: float | None = None  # as in Ranking
    deleted: MessageEvent | None = None  # if it is in no folder, or only in the trash or junk


def explain(work: Workspace, number: int) -> Explanation:
    told = _explanation(work, number)
    with work.store() as store:
        mishaps = (found.finding for found in unanswered(store, only_mishaps=True) if found.message == number)
        paths = store.folders.paths()
        folders = told.folders or tuple(sorted({paths[folder] for folder, _ in store.trashed.places(number)}))
        closed = RuleBook(store).closed_paths - set(folders)
        told = replace(told, candidates=tuple(other for other in told.candidates if other.folder not in closed))
        told = replace(told, finding=next(mishaps, told.finding), folders=folders, deleted=deletion_of(store, number))
    best = told.candidates[0].folder if told.candidates and told.candidates[0].confidence >= GUESS_BELOW else None
    home = (told.finding and told.finding.suggested) or best
    with work.store() as store:
        if home not in told.folders and (origin := origin_of(store, number, None)):
            remember_offers(store, [(told.envelope, store.folders.paths()[origin], home)])
    return told


def explain_unfiled(work: Workspace, message: Message, folders: tuple[str, ...] = ()) -> Explanation:
    with work.store() as store:
        if not (online := up_to_date(store, work)):
            raise MailauditError("No mail is filed in a topic folder, so there is nothing to compare it with.")
        suggester = Suggester(online, store)
        [ranking] = suggester.suggest([message])
        return Explanation(
            message.envelope, folders, None, tuple(ranking.suggestions), suggester.nearest(message), ranking.leave
        )


def _explanation(work: Workspace, number: int) -> Explanation:
    with work.store() as store:
        [message], paths = store.messages.read([number]), store.folders.paths()
        holders, labels = store.mirror.folders_holding([number]), Labels.read(store, work.account)
        folders = tuple(sorted(paths[id_] for id_ in holders))
        if not any(map(labels.of_folder.get, holders)):
            return explain_unfiled(work, message, folders)

        def as_audited() -> Explanation | None:
            placements = load_placements(store, work.account)
            if number not in placements.numbers or placements.obstacle() or too_little(placements):
                return None
            filing = load_filing(store, placements, work)
            return _as_audited(filing, findings_of(store, filing), number, message.envelope, folders)

        return beside_the_sync(store, as_audited) or explain_unfiled(work, message, folders)


def _as_audited(
    filing: FiledMail, findings: FindingBuilder, number: int, envelope: Envelope, folders: tuple[str, ...]
) -> Explanation:
    placements, corpus = filing.placements, filing.corpus
    at = int(np.searchsorted(placements.numbers, number))
    placement = placements.first_placements[at]
    reasons = findings.reasons(placement)
    finding, topics = findings.verdict(placement, envelope), findings.judgement.topics[placement]
    chances, nowhere = findings.destinations(placement, finding)
    candidates: list[Suggestion] = []
    for column in np.argsort(-chances, kind="stable"):
        # The first column is where it is, which is always shown.
        if column == 0 or (len(candidates) < CANDIDATES and chances[column] >= SHOWN_FROM):
            folder = (
                placements.path(placement) if column == 0 else corpus.folder_of(corpus.rows[placement], topics[column])
            )
            candidates.append(Suggestion(folder, float(chances[column]), reasons.reason_for(topics[column], folder)))
    return Explanation(envelope, folders, finding, tuple(candidates), reasons.nearest(SIMILAR), nowhere)
