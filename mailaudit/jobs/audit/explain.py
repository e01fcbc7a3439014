"""Everything that the mail model has to say about one message."""

import numpy as np

from mailaudit.domain import GUESS_BELOW, Explanation, Suggestion
from mailaudit.errors import MailauditError
from mailaudit.jobs.answers.lookup import origin_of
from mailaudit.jobs.answers.open import remember_offers
from mailaudit.jobs.audit.run import findings_of, too_little
from mailaudit.jobs.learning.suggest import load_suggester
from mailaudit.jobs.workspace import Workspace
from mailaudit.model.reasons import SIMILAR, ReasonBuilder

CANDIDATES = 3


def explain(work: Workspace, number: int) -> Explanation:
    told = _explanation(work, number)
    best = told.candidates[0].folder if told.candidates and told.candidates[0].confidence >= GUESS_BELOW else None
    home = (told.finding and told.finding.suggested) or best
    with work.store() as store:
        if home not in told.folders and (origin := origin_of(store, number, None)):
            remember_offers(store, [(told.envelope, store.folders.paths()[origin], home)])
    return told


def _explanation(work: Workspace, number: int) -> Explanation:
    with work.store() as store, store.locked():
        [message] = store.messages.read([number])
        if (suggester := load_suggester(work)) is None:
            raise MailauditError("No mail is filed in a topic folder, so there is nothing to compare it with.")
        model, placements, corpus = suggester.model, suggester.model.placements, suggester.model.corpus
        folders = tuple(sorted(placements.folders[id_].path for id_ in store.mirror.folders_holding([number])))
        nearest = ReasonBuilder(corpus, suggester.queries([message])).nearest(SIMILAR)
        if number not in placements.numbers or placements.obstacle() or too_little(placements):
            return Explanation(message.envelope, folders, None, tuple(suggester.suggest([message])[0]), nearest)
        findings = findings_of(store, model)
    at = int(np.searchsorted(placements.numbers, number))
    placement = placements.first_placements[at]
    reasons = findings.reasons(placement)
    topics, chances = findings.judgement.topics[placement], findings.judgement.chances[placement]
    candidates: list[Suggestion] = []
    for column in np.argsort(-chances, kind="stable"):
        # The first column is where it is, which is always shown.
        if column == 0 or (len(candidates) < CANDIDATES and chances[column] >= 0.005):
            folder = (
                placements.path(placement) if column == 0 else corpus.folder_of(corpus.rows[placement], topics[column])
            )
            candidates.append(Suggestion(folder, float(chances[column]), reasons.reason_for(topics[column], folder)))
    return Explanation(message.envelope, folders, findings.verdicts()[at], tuple(candidates), nearest)
