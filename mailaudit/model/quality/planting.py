"""Known faults, planted in memory, to see how many the model finds."""

from dataclasses import dataclass, replace

import numpy as np

from mailaudit.model.corpus import Corpus

MISFILED_SHARE = 0.02
STRAY_SHARE = 0.015


@dataclass(frozen=True)
class Planted:
    corpus: Corpus
    misfiled: np.ndarray  # by placement
    stray: np.ndarray


def plant(corpus: Corpus, seed: int) -> Planted:
    """Strays are the mail of small folders that are dissolved. There may be none."""
    rng, labels = np.random.default_rng(seed), corpus.labels.copy()
    sizes = np.bincount(labels, minlength=len(corpus.topics))
    small = rng.permutation(np.flatnonzero((sizes > 0) & (sizes <= max(30, len(labels) // 100))))
    wanted = np.cumsum(sizes[small]) - sizes[small] < STRAY_SHARE * len(labels)
    dissolved = small[wanted][: max(0, np.count_nonzero(sizes) - 2)]
    stray = np.isin(labels, dissolved)
    settled = np.flatnonzero(~stray)
    labels[stray] = rng.choice(labels[settled], stray.sum())

    by_date = settled[np.argsort(corpus.mail.days[corpus.rows[settled]], kind="stable")]
    homes, folders = corpus.labels[by_date], np.unique(labels)
    for at in rng.choice(len(by_date), max(1, round(MISFILED_SHARE * len(by_date))), replace=False):
        elsewhere = np.flatnonzero(homes != homes[at])
        slips = (
            folders[(np.searchsorted(folders, homes[at]) + rng.choice([-1, 1])) % len(folders)],
            homes[elsewhere[max(0, np.searchsorted(elsewhere, at) - 1)]],  # the folder used just before
            homes[rng.choice(elsewhere)],
        )
        labels[by_date[at]] = rng.choice(slips)
    return Planted(replace(corpus, labels=labels), (labels != corpus.labels) & ~stray, stray)
