"""Drags from before mailaudit. One leaves a gap in its folder's dates, and the mail of that gap lies in one other."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.nearest import ABSENT
from mailaudit.embed.packed import ROWS_AT_ONCE
from mailaudit.embed.ragged import in_blocks
from mailaudit.mishaps.signs.likeness import closeness
from mailaudit.model.corpus import Corpus
from mailaudit.model.evidence import gather
from mailaudit.model.ranker import Ranker
from mailaudit.model.tables import membership
from mailaudit.model.ties import TIES
from mailaudit.model.traits import hashed
from mailaudit.model.weights import FITTED, REPORT_FROM

FEWEST, SMALLEST_HOME, FEWEST_BESIDE = 8, 12, 3
# So many messages of a gap, and this share, must point to its folder by their neighbours for it to be looked at.
POINTING, POINTING_SHARE = 4, 0.15
# The run is at least this share of what its folder has of that time.
SHARE = 0.4
MOST_COMPARED, MOST_ASKED = 2000, 40


@dataclass(frozen=True)
class BuriedRun:
    """The mail of one gap that is nearer to the gap's folder than to the rest of its own."""

    placements: np.ndarray
    home: int
    signs: dict[str, float]

    @property
    def chance(self) -> float:
        """That it was dragged."""
        return FITTED.chance_of_mishap("old drag", self.signs)


def buried_runs(corpus: Corpus, movable: np.ndarray, dismissed: set[int]) -> list[BuriedRun]:
    """movable: by placement, whether an accident may have put it there. No message is in two runs.

    dismissed: the gaps that have been looked at in vain. It is added to.
    """
    search, taken, runs = GapSearch(corpus, movable), set[int](), []
    gaps = {key: gap for gap in search.gaps() if (key := search.key(*gap)) not in dismissed}
    looked_at = zip(gaps, on_all_cores(lambda gap: search.run_in(*gap), list(gaps.values())), strict=True)
    found = {key: run for key, run in looked_at if run and run.chance >= REPORT_FROM}
    dismissed.update(gaps.keys() - found.keys())
    for run in sorted(found.values(), key=lambda run: -run.chance):
        if taken.isdisjoint(run.placements.tolist()):
            taken.update(run.placements.tolist())
            runs.append(run)
    return runs


class GapSearch:
    def __init__(self, corpus: Corpus, movable: np.ndarray) -> None:
        self._corpus, self._movable, self._days = corpus, movable, corpus.mail.days[corpus.rows]
        by_date = np.lexsort((self._days, corpus.labels))
        self._of_topic = np.split(by_date, np.cumsum(np.bincount(corpus.labels, minlength=len(corpus.topics)))[:-1])
        self._dates = [self._days[own] for own in self._of_topic]
        self._tables, self._points_to = corpus.tables, _best_other_topic(corpus)

    def gaps(self) -> Iterator[tuple[int, int, int, int]]:
        """(topic, home, how much of the home's mail is older, how many messages point there)"""
        pointing = np.flatnonzero(self._movable & (self._points_to != ABSENT))
        pointing = pointing[np.argsort(self._points_to[pointing], kind="stable")]
        ends = np.cumsum(np.bincount(self._points_to[pointing], minlength=len(self._of_topic)))
        for home, (theirs, own) in enumerate(zip(self._of_topic, np.split(pointing, ends[:-1]), strict=True)):
            if len(theirs) >= SMALLEST_HOME:
                gaps = np.searchsorted(self._dates[home], self._days[own])
                # Mail from before the home was begun, or after it was given up, shows a change of mind.
                inside = (gaps > 0) & (gaps < len(theirs))
                counts = Counter(zip(self._corpus.labels[own[inside]].tolist(), gaps[inside].tolist(), strict=True))
                yield from ((topic, home, gap, count) for (topic, gap), count in counts.items() if count >= POINTING)

    def key(self, topic: int, home: int, gap: int, pointing: int) -> int:
        """The same in a later audit, unless about a fifth more or fewer messages point there."""
        ends = self._dates[home][gap - 1 : gap + 1].tolist()
        return hashed(
            ascii((self._corpus.topics[topic].stem, self._corpus.topics[home].stem, ends, int(5 * math.log(pointing))))
        )

    def run_in(self, topic: int, home: int, gap: int, pointing: int) -> BuriedRun | None:
        """The run is judged without any of its folder's mail of that time."""
        theirs, own = self._of_topic[home], self._of_topic[topic]
        dates, own_dates = self._dates[home], self._dates[topic]
        first, stop = np.searchsorted(own_dates, dates[gap - 1]), np.searchsorted(own_dates, dates[gap], "right")
        in_gap, movable = own[first:stop], self._movable[own[first:stop]]
        suspects, beside = in_gap[movable], np.concatenate([own[:first], in_gap[~movable], own[stop:]])
        if len(suspects) < FEWEST or len(beside) < FEWEST_BESIDE or pointing < POINTING_SHARE * len(suspects):
            return None
        threads_of = self._corpus.mail.threads[self._corpus.rows[suspects]]
        if SHARE * len(in_gap) > min(len(theirs), len(suspects)) or len(np.unique(threads_of)) < FEWEST:
            return None
        to_home = self._closeness(suspects, theirs)
        leans = to_home - self._closeness(suspects, beside)
        run, close, lean = suspects[leans > 0], to_home[leans > 0], leans[leans > 0]
        if len(run) < max(FEWEST, SHARE * len(in_gap)) or len(run) > len(theirs):
            return None
        senders = self._corpus.mail.keys[:, TIES.index("sender")]
        if not np.isin(senders[self._corpus.rows[run]], senders[self._corpus.rows[theirs]]).any():
            return None
        here, at_home = self._chances(run, suspects, home)
        signs = {
            "belongs at home": np.log(at_home + 0.01).mean(),
            "belongs here": np.log(here + 0.001).mean(),
            "close to home": close.mean(),
            "lean": lean.mean(),
            # Many gaps are looked at, and the mail of one day leans the same way by the same chance.
            "days": math.log(min(len(np.unique(self._days[run].astype(int))), MOST_ASKED)),
            # Otherwise the owner may have begun or ceased to use the home.
            "home goes on": min(gap, len(theirs) - gap) >= FEWEST_BESIDE,
            # With little else there, the run is what its folder is for, and the rest are slips.
            "mail beside it": min(2, math.log(len(beside) / len(run))),
            "share": math.log(len(run) / len(in_gap)),
        }
        return BuriedRun(run, home, {name: float(value) for name, value in signs.items()})

    def _chances(self, run: np.ndarray, silent: np.ndarray, home: int) -> tuple[np.ndarray, np.ndarray]:
        """For a sample of the run: the model's chance for its folder, and for the home."""
        corpus, asked = self._corpus, run[:: -(-len(run) // MOST_ASKED)]
        left_out = membership(np.zeros(len(silent), int), corpus.rows[silent], (1, len(corpus.mail)))
        queries = corpus.queries(corpus.rows[asked], left_out[np.zeros(len(asked), int)])
        evidence = gather(self._tables, queries, corpus.labels[asked])
        # Weights that were fitted to this mailbox may have learnt the accident.
        chances = Ranker.untrained().probabilities(evidence)
        return chances[:, 0], (chances * (evidence.topics == home)).sum(axis=1)

    def _closeness(self, placements: np.ndarray, others: np.ndarray) -> np.ndarray:
        """others: by date."""
        middle = np.median(self._days[placements])
        at = bisect_left(others, middle, key=self._days.__getitem__)
        others = others[max(0, at - MOST_COMPARED) : at + MOST_COMPARED]
        near = others[np.argsort(np.abs(self._days[others] - middle), kind="stable")[:MOST_COMPARED]]
        vectors, rows = self._corpus.vectors, self._corpus.rows
        blocks = np.array_split(placements, len(placements) // MOST_COMPARED + 1)
        return np.concatenate([closeness(vectors[rows[block]] @ vectors[rows[near]].T) for block in blocks])


def _best_other_topic(corpus: Corpus) -> np.ndarray:
    """By placement, from its neighbours' votes; ABSENT if they are all in its own."""
    topic_of = np.full(len(corpus.mail) + 1, ABSENT, np.int32)
    topic_of[corpus.rows] = corpus.labels

    def best(block: np.ndarray) -> np.ndarray:
        topics, cosines = (
            topic_of[corpus.neighbours.rows[corpus.rows[block]]],
            corpus.neighbours.cosines[corpus.rows[block]],
        )
        voter, rank = np.nonzero((topics != corpus.labels[block, None]) & (topics != ABSENT) & (cosines > 0))
        votes = sp.csr_array(
            (cosines[voter, rank] ** 3, (voter, topics[voter, rank])), (len(block), len(corpus.topics))
        )
        # SciPy's own argmax takes a Python step for each row.
        owners, winners = np.repeat(np.arange(len(block)), np.diff(votes.indptr)), np.full(len(block), ABSENT)
        most = np.zeros(len(block), votes.dtype)
        np.maximum.at(most, owners, votes.data)
        wins = np.flatnonzero(votes.data == most[owners])[::-1]
        winners[owners[wins]] = votes.indices[wins]
        return winners

    return np.concatenate(on_all_cores(best, in_blocks(np.arange(len(corpus.rows)), ROWS_AT_ONCE)))
