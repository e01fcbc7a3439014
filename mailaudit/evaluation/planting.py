"""Known faults, planted in memory, to see how many the model finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

import numpy as np

from mailaudit.audit.judging.decision import Fault
from mailaudit.model.corpus import Corpus
from mailaudit.model.held_out import LONGEST_THREAD
from mailaudit.model.tables import paired
from mailaudit.model.ties import TIES

MISFILED_SHARE, STRAY_SHARE = 0.02, 0.015
# Where a slip ends, and how often. Real ones go mostly to folders of like mail.
WAYS = ("like mail", "like mail", "like name", "any", "sender", "beside", "used last", "busy")
OF_THE_HAND = ("beside", "used last", "busy")
# So many of the misfiled messages go with the rest of their thread.
IN_THREADS = 0.2
# A folder is not dissolved if it has more than so many times the strays that are wanted.
OVERSHOOT = 3
IN_PLACE = -1
ALIKE = 3


@dataclass(frozen=True)
class Planted:
    corpus: Corpus
    faults: np.ndarray  # by placement, a Fault or IN_PLACE

    @property
    def stray(self) -> np.ndarray:
        return self.faults == Fault.STRAY

    @property
    def misfiled(self) -> np.ndarray:
        return (self.faults != IN_PLACE) & ~self.stray


def plant(
    corpus: Corpus,
    seed: int,
    misfiled_share: float = MISFILED_SHARE,
    stray_share: float = STRAY_SHARE,
    ways: Sequence[str] = WAYS,
    in_threads: float = IN_THREADS,
) -> Planted:
    """Strays are the mail of small folders that are dissolved. There may be none."""
    rng, labels = np.random.default_rng(seed), corpus.labels.copy()
    stray = np.isin(labels, _dissolved(labels, stray_share, rng))
    settled = np.flatnonzero(~stray)
    labels[stray] = rng.choice(labels[settled], stray.sum())

    mistakes, count = _Mistakes(corpus, settled), max(1, round(misfiled_share * len(settled)))
    room, faults = rng.binomial(count, in_threads), np.where(stray, Fault.STRAY, IN_PLACE)
    threads = paired(corpus.mail.threads[corpus.rows[settled]], labels[settled], len(corpus.topics))
    names, sizes = np.unique(threads, return_counts=True)
    for at in rng.permutation(np.flatnonzero((sizes > 1) & (sizes <= LONGEST_THREAD))).tolist():
        if sizes[at] <= room:
            thread = settled[threads == names[at]]
            labels[thread], faults[thread] = rng.choice(mistakes.ends(rng.choice(ways), thread[0])), Fault.THREAD
            room, count = room - sizes[at], count - sizes[at]
    for at in rng.choice(np.flatnonzero(labels == corpus.labels), count, replace=False).tolist():
        labels[at] = rng.choice(mistakes.ends(way := rng.choice(ways), at))
        faults[at] = Fault.SLIP if way in OF_THE_HAND else Fault.MIX_UP
    return Planted(replace(corpus, labels=labels), faults)


def _dissolved(labels: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    sizes, wanted = np.bincount(labels), share * len(labels)
    small = rng.permutation(
        np.flatnonzero((sizes > 0) & (sizes <= min(max(30, len(labels) // 100), OVERSHOOT * wanted)))
    )
    return small[np.cumsum(sizes[small]) - sizes[small] < wanted][: max(0, np.count_nonzero(sizes) - 2)]


class _Mistakes:
    def __init__(self, corpus: Corpus, settled: np.ndarray) -> None:
        self._corpus, self._days = corpus, corpus.mail.days[corpus.rows]
        self._by_date = settled[np.argsort(self._days[settled], kind="stable")]
        self._topics = np.unique(corpus.labels[settled])
        centres = corpus.vectors.summed(corpus.tables.members)
        self._centres = centres / (np.linalg.norm(centres, axis=1, keepdims=True) + 1e-9)

    def ends(self, way: str, placement: int) -> np.ndarray:
        """The topics to choose from, some of them many times."""
        labels, topics = self._corpus.labels, self._corpus.topics
        home = labels[placement]
        others, elsewhere = self._topics[self._topics != home], self._by_date[labels[self._by_date] != home]
        match way:
            case "like mail":
                return others[np.argsort(-self._centres[others] @ self._centres[home])[:ALIKE]]
            case "like name":
                likeness = [SequenceMatcher(None, topics[home].name, topics[other].name).ratio() for other in others]
                return others[np.argsort(-np.array(likeness), kind="stable")[:ALIKE]]
            case "beside":
                return others[(np.searchsorted(others, home) + np.array([-1, 0])) % len(others)]
            case "used last":
                return labels[elsewhere[[max(0, np.searchsorted(self._days[elsewhere], self._days[placement]) - 1)]]]
            case "busy":
                return labels[elsewhere]
            case "sender":
                senders = self._corpus.mail.keys[self._corpus.rows, TIES.index("sender")]
                same = elsewhere[senders[elsewhere] == senders[placement]]
                return labels[same if len(same) else elsewhere]
        return others
