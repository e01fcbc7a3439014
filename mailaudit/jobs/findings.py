"""From the mail model's numbers to findings, reasons and advice."""

from dataclasses import replace

import numpy as np

from mailaudit.detect.filed import membership
from mailaudit.detect.judge import Judgement
from mailaudit.detect.phrases import telling_phrases
from mailaudit.detect.proposals import stray_groups
from mailaudit.detect.reasons import Witness
from mailaudit.domain import Finding, Proposal, Twins, Verdict
from mailaudit.jobs.model import Model


class Findings:
    def __init__(self, model: Model, judgement: Judgement, reported: np.ndarray, settled: np.ndarray) -> None:
        """By placement: reported are the findings, and settled those that are right whatever the model says."""
        self._filing, self._survey, self.judgement = model.filing, model.survey, judgement
        self._reported, self._settled = reported & ~settled, settled

    def verdicts(self) -> list[Finding]:
        filing, judgement = self._filing, self.judgement
        explained = {at: finding for group in self._threads() for at, finding in self._explain(group)}
        misfiled, stray = (
            np.where(self._settled, 0, chance).tolist() for chance in (judgement.misfiled, judgement.stray)
        )
        return [
            explained.get(at) or Finding(envelope, filing.path(at), Verdict.OK, None, misfiled[at], stray[at])
            for envelope, at in zip(filing.envelopes, filing.first_placements.tolist(), strict=True)
        ]

    def witness(self, placement: int) -> Witness:
        """The messages of one finding do not speak for each other."""
        survey, row = self._survey, self._survey.rows[placement]
        thread = survey.filed.all_kin("thread", survey.mail[np.array([row])])
        mates = np.flatnonzero(self._reported & (survey.labels == survey.labels[placement]))
        together = np.union1d(
            np.intersect1d(thread, survey.rows[mates]) if self._reported[placement] else [], [row]
        ).astype(int)
        left_out = membership(np.zeros(len(together), int), together, (1, len(survey.mail)))
        return Witness(survey, survey.queries(np.array([row]), left_out))

    def _threads(self) -> list[list[int]]:
        """The reported placements, by thread and folder, the surest of each first."""
        groups: dict[tuple[int, int], list[int]] = {}
        for at in sorted(np.flatnonzero(self._reported).tolist(), key=lambda at: -self.judgement.out_of_place[at]):
            groups.setdefault(
                (self._survey.mail.threads[self._survey.rows[at]], self._filing.folder_ids[at]), []
            ).append(at)
        return list(groups.values())

    def _explain(self, group: list[int]) -> list[tuple[int, Finding]]:
        survey, judgement, filing = self._survey, self.judgement, self._filing
        # Of equally sure messages, the one that started the thread stands for it.
        surest = [at for at in group if judgement.out_of_place[at] > judgement.out_of_place[group[0]] - 0.02]
        lead = min(surest, key=lambda at: survey.mail.days[survey.rows[at]])
        row, home, here = survey.rows[lead], judgement.home[lead], (survey.labels[lead], filing.path(lead))
        witness = self.witness(lead)
        if judgement.has_home[lead]:
            verdict, reason = Verdict.MISFILED, witness.reason_for(home, survey.folder_of(row, home), here)
        else:
            verdict, reason = Verdict.STRAY, witness.reason_against(*here)
        common = Finding(filing.envelopes[filing.messages[lead]], here[1], verdict, None, 0, 0, reason=reason)
        return [
            (
                at,
                replace(
                    common,
                    envelope=filing.envelopes[filing.messages[at]],
                    suggested=survey.folder_of(survey.rows[at], home) if verdict == Verdict.MISFILED else None,
                    misfile_score=float(judgement.misfiled[at]),
                    stray_score=float(judgement.stray[at]),
                    confidence=float(judgement.out_of_place[at]),
                    lead=common.envelope.id,
                ),
            )
            for at in group
        ]

    def proposals(self) -> list[Proposal]:
        strays = self._reported & ~self.judgement.has_home
        taken = {folder.path.casefold() for folder in self._filing.folders.values()}
        proposals = []
        for group in stray_groups(self._survey, self.judgement.stray * ~self._settled, strays):
            phrases = telling_phrases(self._survey, np.unique(self._survey.rows[group]), 5)
            if name := next((phrase.capitalize() for phrase in phrases if phrase.casefold() not in taken), None):
                taken.add(name.casefold())
                members = tuple(self._filing.envelopes[message] for message in self._filing.messages[group])
                proposals.append(Proposal(name, phrases, members))
        return proposals

    def twins(self) -> list[Twins]:
        topics = self._survey.topics
        return [Twins((topics[a].name, topics[b].name), overlap) for a, b, overlap in self.judgement.twins]
