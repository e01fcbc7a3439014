"""From the mail model's numbers to findings, reasons and advice."""

from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from itertools import starmap

import numpy as np

from mailaudit.audit.judging.judge import Judgement
from mailaudit.audit.judging.stray_groups import stray_groups
from mailaudit.findings.finding import Finding, Twins, Verdict
from mailaudit.mail.message import Envelope
from mailaudit.model.corpus import Corpus
from mailaudit.model.placements import Placements
from mailaudit.model.reasons import ReasonBuilder
from mailaudit.model.tables import membership

# A second folder is named if it has this much of the probability of all other folders.
SECOND_HOME = 0.25


class FindingBuilder:
    def __init__(
        self,
        placements: Placements,
        corpus: Corpus,
        judgement: Judgement,
        reported: np.ndarray,
        overruled: np.ndarray | bool = False,
        closed: Collection[str] = (),
    ) -> None:
        """reported: by placement, whether the judgement makes it a finding; overruled: whether a rule forbids that."""
        self._placements, self._corpus, self.judgement = placements, corpus, judgement
        # These are right whatever the model says.
        self._settled = placements.shared | placements.kept | overruled
        self._closed = closed
        self._reported = reported & ~self._settled
        self._all_reported = np.flatnonzero(self._reported)

    def reported(self) -> list[Finding]:
        return list(self._explained.values())

    def verdicts(self) -> list[Finding]:
        """By message."""
        places = zip(self._placements.first_placements.tolist(), self._placements.envelopes, strict=True)
        return list(starmap(self.verdict, places))

    def verdict(self, placement: int, envelope: Envelope) -> Finding:
        if placement in self._explained:
            return self._explained[placement]
        misfiled, stray = float(self.judgement.misfiled[placement]), float(self.judgement.stray[placement])
        scores = (0.0, 0.0) if self._settled[placement] else (misfiled, stray)
        return Finding(envelope, self._placements.path(placement), Verdict.OK, None, *scores)

    @cached_property
    def _explained(self) -> dict[int, Finding]:
        return {at: finding for group in self._threads() for at, finding in self._explain(group)}

    def reasons(self, placement: int) -> ReasonBuilder:
        """The messages of one finding do not speak for each other."""
        corpus, row = self._corpus, self._corpus.rows[placement]
        thread = corpus.tables.all_tied("thread", corpus.mail[np.array([row])])
        mates = self._all_reported[corpus.labels[self._all_reported] == corpus.labels[placement]]
        together = np.union1d(
            np.intersect1d(thread, corpus.rows[mates]) if self._reported[placement] else [], [row]
        ).astype(int)
        left_out = membership(np.zeros(len(together), int), together, (1, len(corpus.mail)))
        return ReasonBuilder(corpus.tables, corpus.topics, corpus.envelopes, corpus.queries(np.array([row]), left_out))

    def destinations(self, placement: int, finding: Finding) -> tuple[np.ndarray, float]:
        """The chance that it belongs in each of the judgement's topics, and in none. They agree with the finding."""
        out_of_place = finding.misfile_score + finding.stray_score
        nowhere = 0.0 if finding.verdict == Verdict.MISFILED else finding.stray_score
        chances = self.judgement.homes[placement] * (out_of_place - nowhere)
        chances[0] = 1 - out_of_place
        return chances, nowhere

    def _threads(self) -> list[list[int]]:
        """The reported placements, by thread, folder and where they belong, the surest of each first."""
        groups: dict[tuple[int, int, int], list[int]] = {}
        homes = np.where(self.judgement.has_home, self.judgement.home, -1)
        for at in sorted(self._all_reported.tolist(), key=lambda at: -self.judgement.out_of_place[at]):
            groups.setdefault(
                (self._corpus.mail.threads[self._corpus.rows[at]], self._placements.folder_ids[at], homes[at]), []
            ).append(at)
        return list(groups.values())

    def _explain(self, group: list[int]) -> list[tuple[int, Finding]]:
        corpus, judgement, placements = self._corpus, self.judgement, self._placements
        # Of equally sure messages, the one that started the thread stands for it.
        surest = [at for at in group if judgement.out_of_place[at] > judgement.out_of_place[group[0]] - 0.02]
        lead = min(surest, key=lambda at: corpus.mail.days[corpus.rows[at]])
        row, home, here = corpus.rows[lead], judgement.home[lead], (corpus.labels[lead], placements.path(lead))
        reasons = self.reasons(lead)
        if judgement.has_home[lead]:
            verdict, reason = Verdict.MISFILED, reasons.reason_for(home, corpus.folder_of(row, home), here)
            reason = replace(reason, facts=reason.facts[:1] + self._second_home(lead) + reason.facts[1:])
        else:
            verdict, reason = Verdict.STRAY, reasons.reason_against(*here)
        common = Finding(placements.envelopes[placements.messages[lead]], here[1], verdict, None, 0, 0, reason=reason)
        return [
            (
                at,
                replace(
                    common,
                    envelope=placements.envelopes[placements.messages[at]],
                    suggested=corpus.folder_of(corpus.rows[at], home) if verdict == Verdict.MISFILED else None,
                    misfile_score=float(judgement.misfiled[at]),
                    stray_score=float(judgement.stray[at]),
                    confidence=float(judgement.out_of_place[at]),
                    lead=common.envelope.id,
                ),
            )
            for at in group
        ]

    def _second_home(self, placement: int) -> tuple[str, ...]:
        homes = self.judgement.homes[placement]
        second = np.argsort(-homes, kind="stable")[1]
        folder = self._corpus.folder_of(self._corpus.rows[placement], self.judgement.topics[placement, second])
        return (
            (f"It may also belong in {folder}.",) if homes[second] >= SECOND_HOME and folder not in self._closed else ()
        )

    def stray_groups(self) -> list[list[int]]:
        """The numbers of strays that resemble each other."""
        strays, placements = self._reported & ~self.judgement.has_home, self._placements
        groups = stray_groups(self._corpus, self.judgement.stray * ~self._settled, strays)
        return [placements.numbers[placements.messages[group]].tolist() for group in groups]

    def twins(self) -> list[Twins]:
        topics = self._corpus.topics
        pairs = [Twins((topics[a].name, topics[b].name), overlap) for a, b, overlap in self.judgement.twins]
        return [pair for pair in pairs if not any(path in self._closed for path in pair.folders)]
