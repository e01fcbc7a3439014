"""The audit by kj-NN's published rule."""

import numpy as np

from mailaudit.audit.singles import unjudged
from mailaudit.findings.finding import Finding, Verdict
from mailaudit.model.placements import Placements
from mailaudit.model.suggestion import Example, Reason
from mailaudit.vectors.space import Space

# Of each kind, the surest. The rule reports a tenth of all mail or more, and each explanation reads all the counts.
EXPLAINED = 25


def judge_by_the_paper(space: Space, placements: Placements) -> list[Finding]:
    """One verdict for each message of the filing. Those without a word that others use are left alone."""
    from mailaudit.detect import KJNN  # noqa: PLC0415 (scikit-learn takes a second)

    verdicts, places = unjudged(placements), placements.first_placements
    all_rows = space.rows_of(placements.numbers)
    judged = np.flatnonzero(space.live[all_rows])
    rows, labels = all_rows[judged], placements.labels[places[judged]]
    if len(np.unique(labels)) < 2:
        return verdicts
    columns, terms = space.embedder.columns, space.terms.listed()
    phrases = {}
    if len(columns):
        phrases["phrase_vectors"] = space.embedder.term_vectors(terms)
        phrases["phrase_counts"] = space.counts[rows][:, columns]
        phrases["integrity"] = np.array([space.book.integrity.get(terms[column], 1) for column in columns])
    lists = space.lists_among(rows)
    model = KJNN().fit(space.vectors[rows], labels, neighbours=lists.rows, **phrases)

    def reason(row: int) -> Reason:
        near, telling = model.explain(row, 5)
        others = (verdicts[judged[other]] for other in near[:3])
        examples = (
            Example(finding.envelope, finding.folder, float(cosine))
            for finding, cosine in zip(others, lists.cosines[row], strict=False)
        )
        wording = tuple(terms[columns[column]] for column in telling)
        return Reason((f"It and its nearest messages are about: {', '.join(wording)}.",), tuple(examples), wording)

    explained = {
        row
        for kind, scores in ((model.type_m_, model.misfile_scores_), (model.type_o_, model.outlier_scores_))
        for row in np.flatnonzero(kind)[np.argsort(-scores[kind])[:EXPLAINED]].tolist()
    }
    for row, at in enumerate(judged):
        if placements.shared[places[at]] or placements.kept[places[at]]:
            continue
        verdict = Verdict.STRAY if model.type_o_[row] else Verdict.MISFILED if model.type_m_[row] else Verdict.OK
        home = placements.topics[model.predicted_[row]]
        suggested = home.folder_for(verdicts[at].envelope.year) if verdict == Verdict.MISFILED else None
        scores = float(model.misfile_scores_[row]), float(model.outlier_scores_[row])
        verdicts[at] = Finding(
            verdicts[at].envelope,
            verdicts[at].folder,
            verdict,
            suggested,
            *scores,
            reason=reason(row) if row in explained else Reason(),
        )
    return verdicts
