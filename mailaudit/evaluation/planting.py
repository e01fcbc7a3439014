"""Known faults, planted in memory, to see how many the model finds."""

from collections.abc import Iterator, Mapping, Sequence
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
# What is misfiled, and its share of the misfiled messages. A few are two or three that were selected together.
VICTIMS = {"thread": 0.15, "few": 0.15, "reply": 0.1, "any": 0.6}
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
    victims: Mapping[str, float] = VICTIMS,
) -> Planted:
    """Strays are the mail of small folders that are dissolved. There may be none."""
    rng, labels = np.random.default_rng(seed), corpus.labels.copy()
    stray = np.isin(labels, _dissolved(labels, stray_share, rng))
    settled = np.flatnonzero(~stray)
    labels[stray] = rng.choice(labels[settled], stray.sum())

    mistakes, count = _Mistakes(corpus, settled), max(1, round(misfiled_share * len(settled)))
    faults, spare = np.where(stray, Fault.STRAY, IN_PLACE), 0
    for kind, room in zip(victims, rng.multinomial(count, list(victims.values())).tolist(), strict=True):
        spare += room
        for group in mistakes.victims(kind, rng):
            if not spare:
                break
            if len(group) <= spare and (faults[group] == IN_PLACE).all():
                labels[group] = rng.choice(mistakes.ends(way := rng.choice(ways), group[0]))
                alone = Fault.SLIP if way in OF_THE_HAND else Fault.MIX_UP
                faults[group], spare = Fault.THREAD if kind == "thread" else alone, spare - len(group)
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

    def victims(self, kind: str, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Groups of placements that could go astray together, in random order."""
        corpus, by_date = self._corpus, self._by_date
        labels = corpus.labels[by_date]
        threads = paired(corpus.mail.threads[corpus.rows[by_date]], labels, len(corpus.topics))
        _, firsts, sizes = np.unique(threads, return_index=True, return_counts=True)
        match kind:
            case "thread":
                starts = rng.permutation(firsts[(sizes > 1) & (sizes <= LONGEST_THREAD)])
                return (by_date[threads == threads[at]] for at in starts)
            case "few":
                starts = rng.permutation(len(by_date))
                return (by_date[at:][labels[at:] == labels[at]][: rng.integers(2, 4)] for at in starts)
            case "reply":
                return iter(rng.permutation(np.delete(by_date, firsts))[:, None])
        return iter(rng.permutation(by_date)[:, None])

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
