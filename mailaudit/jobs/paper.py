"""The audit by kj-NN's published rule."""

import numpy as np

from mailaudit.detect.kinship import DAY
from mailaudit.domain import Finding, Verdict
from mailaudit.index.space import Space
from mailaudit.jobs.filing import Filing


def judge_by_the_paper(space: Space, filing: Filing) -> list[Finding]:
    """One verdict for each message of the filing. Those without a word that others use are left alone."""
    from mailaudit.detect import KJNN

    verdicts, places = filing.unjudged(), filing.first_placements
    all_rows = space.rows_of(filing.numbers)
    judged = np.flatnonzero(space.live[all_rows])
    rows, labels = all_rows[judged], filing.labels[places[judged]]
    if len(np.unique(labels)) < 2:
        return verdicts
    model = KJNN().fit(
        space.vectors[rows],
        labels,
        phrase_vectors=space.lsa.term_vectors(),
        phrase_counts=space.counts[rows][:, space.lsa.columns],
        neighbours=space.lists_among(rows).rows,
    )
    for row, at in enumerate(judged):
        if filing.shared[places[at]] or filing.kept[places[at]]:
            continue
        verdict = Verdict.STRAY if model.type_o_[row] else Verdict.MISFILED if model.type_m_[row] else Verdict.OK
        home = filing.topics[model.predicted_[row]]
        suggested = home.folder_for((filing.envelopes[at].sent or 0) / DAY) if verdict == Verdict.MISFILED else None
        scores = float(model.misfile_scores_[row]), float(model.outlier_scores_[row])
        verdicts[at] = Finding(filing.envelopes[at], verdicts[at].folder, verdict, suggested, *scores)
    return verdicts
