"""How well the audit does on one mailbox, with faults planted in it."""

from dataclasses import dataclass

import numpy as np

from mailaudit.audit.judging.judge import judge
from mailaudit.evaluation.planting import OVERSHOOT, STRAY_SHARE, plant
from mailaudit.model.corpus import Corpus
from mailaudit.model.held_out import fit_ranker


@dataclass(frozen=True)
class PlantedRun:
    """Counts of one round of planted faults."""

    misfiled: int
    misfiled_found: int
    right_home: int
    strays: int
    strays_found: int
    reported: int


def planted_run(corpus: Corpus, seed: int) -> PlantedRun:
    # Where no folder is small enough for the usual share of strays, the smallest is dissolved.
    smallest = corpus.tables.sizes[corpus.tables.sizes > 0].min()
    planted = plant(corpus, seed, stray_share=max(STRAY_SHARE, (smallest + 1) / OVERSHOOT / len(corpus.rows)))
    judgement = judge(planted.corpus, fit_ranker(planted.corpus))
    reported = judgement.reported()
    found = planted.misfiled & reported
    sent_home = found & judgement.has_home & (judgement.home == corpus.labels)
    return PlantedRun(
        *(
            int(mask.sum())
            for mask in (planted.misfiled, found, sent_home, planted.stray, planted.stray & reported, reported)
        )
    )


def flat_map(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """(rows, 2) in [0, 1]: similar messages lie near each other."""
    from sklearn.manifold import TSNE  # noqa: PLC0415 (scikit-learn takes a second)

    noise = np.random.default_rng(0).normal(0, 1e-4, (len(rows), max(2, corpus.vectors.dimensions)))
    points = TSNE(perplexity=min(30, (len(rows) - 1) / 3), max_iter=500, random_state=0).fit_transform(
        corpus.vectors[rows] + noise
    )
    return (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
