"""Drags from before mailaudit. One leaves a gap in its folder's dates, and the mail of that gap lies in one other."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.cores import on_two_cores
from mailaudit.embed.nearest import ABSENT
from mailaudit.embed.packed import ROWS_AT_ONCE
from mailaudit.embed.ragged import in_blocks
from mailaudit.mishaps.signs.likeness import closeness
from mailaudit.model.corpus import Corpus
from mailaudit.model.traits import hashed

FEWEST, SMALLEST_HOME, FEWEST_BESIDE = 8, 12, 3
# So many messages of a gap, and this share, must point to its folder by their neighbours for it to be looked at.
POINTING, POINTING_SHARE = 4, 0.15
# The run is at least this share of what its folder has of that time,
SHARE = 0.5
# and nearly as close to its home as the home's mail on either side of the gap is.
FIT = 0.85
# It is closer to its home than to its folder's other mail by this much: if the home should have had so many
# messages in that time, and otherwise.
LEAN, MISSED, LEAN_WITHOUT_A_GAP = 0.15, 6, 0.33
# A gap explains a run only if the home should have had at least this share of it.
MISSED_SHARE = 0.25
# Without a gap, its folder must have this much other mail for each of the run's.
# Otherwise the run is what the folder is for, and the rest are slips.
BESIDE_WITHOUT_A_GAP = 0.5
# A folder that is this much busier on one side came into use or went out of it. The other side is a trickle of slips.
LOPSIDED = 8
MOST_COMPARED, PACE_OVER = 2000, 15


@dataclass(frozen=True)
class BuriedRun:
    placements: np.ndarray
    home: int
    among: int  # how many messages its folder has of that time
    lean: float


def buried_runs(corpus: Corpus, movable: np.ndarray, dismissed: set[int]) -> list[BuriedRun]:
    """movable: by placement, whether an accident may have put it there. No message is in two runs.

    dismissed: the gaps that have been looked at in vain. It is added to.
    """
    search, taken, runs = _GapSearch(corpus, movable), set[int](), []
    gaps = {key: gap for gap in search.gaps() if (key := search.key(*gap)) not in dismissed}
    found = on_two_cores(lambda gap: search.judge(*gap), list(gaps.values()))
    dismissed.update(key for key, run in zip(gaps, found, strict=True) if not run)
    for run in sorted(filter(None, found), key=lambda run: -run.lean):
        if taken.isdisjoint(run.placements.tolist()):
            taken.update(run.placements.tolist())
            runs.append(run)
    return runs


def expected_in_gap(before: np.ndarray, after: np.ndarray, length: int) -> float:
    """The steps between a folder's messages on each side, and the gap's length, are counted in the account's mail."""
    quick, slow = sorted((before.mean(), after.mean()))
    return float(length / (slow + 0.01)) if slow + 1 < LOPSIDED * (quick + 1) else 0


class _GapSearch:
    def __init__(self, corpus: Corpus, movable: np.ndarray) -> None:
        self._corpus, self._movable, self._days = corpus, movable, corpus.mail.days[corpus.rows]
        by_date = np.lexsort((self._days, corpus.labels))
        self._of_topic = np.split(by_date, np.cumsum(np.bincount(corpus.labels, minlength=len(corpus.topics)))[:-1])
        self._dates = [self._days[own] for own in self._of_topic]
        self._all_days, self._points_to = np.sort(self._days), _best_other_topic(corpus)

    def gaps(self) -> Iterator[tuple[int, int, int, int]]:
        """(topic, home, how much of the home's mail is older, how many messages point there)"""
        pointing = np.flatnonzero(self._movable & (self._points_to != ABSENT))
        pointing = pointing[np.argsort(self._points_to[pointing], kind="stable")]
        ends = np.cumsum(np.bincount(self._points_to[pointing], minlength=len(self._of_topic)))
        for home, (theirs, own) in enumerate(zip(self._of_topic, np.split(pointing, ends[:-1]), strict=True)):
            if len(theirs) >= SMALLEST_HOME:
                gaps = np.searchsorted(self._dates[home], self._days[own])
                counts = Counter(zip(self._corpus.labels[own].tolist(), gaps.tolist(), strict=True))
                yield from ((topic, home, gap, count) for (topic, gap), count in counts.items() if count >= POINTING)

    def key(self, topic: int, home: int, gap: int, pointing: int) -> int:
        """The same in a later audit, unless about a fifth more or fewer messages point there."""
        ends = self._dates[home][max(0, gap - 1) : gap + 1].tolist()
        return hashed(
            ascii((self._corpus.topics[topic].stem, self._corpus.topics[home].stem, ends, int(5 * math.log(pointing))))
        )

    def judge(self, topic: int, home: int, gap: int, pointing: int) -> BuriedRun | None:
        """The run is judged without any of its folder's mail of that time."""
        theirs, own = self._of_topic[home], self._of_topic[topic]
        dates, own_dates = self._dates[home], self._dates[topic]
        first = np.searchsorted(own_dates, dates[gap - 1]) if gap else 0
        stop = np.searchsorted(own_dates, dates[gap], "right") if gap < len(dates) else len(own)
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
        # Many gaps are looked at, and the messages of one thread lean the same way by the same chance.
        threads = len(np.unique(threads_of[leans > 0]))
        if threads < FEWEST or not SHARE * len(in_gap) <= len(run) <= len(theirs):
            return None
        # A slip or two into a folder that is no longer used must not make a gap of the time since.
        least_missed = max(MISSED, MISSED_SHARE * len(run))
        is_gap = min(gap, len(theirs) - gap) >= FEWEST_BESIDE and self._missed(theirs, gap, run) >= least_missed
        if not is_gap and len(beside) < BESIDE_WITHOUT_A_GAP * len(run):
            return None
        rivals = set(self._points_to[run].tolist()) - {home, ABSENT}
        if (
            lean.mean() < (LEAN if is_gap else LEAN_WITHOUT_A_GAP)
            or close.mean() < FIT * self._usual_closeness(theirs, gap, len(run))
            or any(self._closeness(run, self._of_topic[rival]).mean() >= close.mean() for rival in rivals)
        ):
            return None
        return BuriedRun(run, home, len(in_gap), float(lean.mean()))

    def _closeness(self, placements: np.ndarray, others: np.ndarray) -> np.ndarray:
        """others: by date."""
        middle = np.median(self._days[placements])
        at = bisect_left(others, middle, key=self._days.__getitem__)
        others = others[max(0, at - MOST_COMPARED) : at + MOST_COMPARED]
        near = others[np.argsort(np.abs(self._days[others] - middle), kind="stable")[:MOST_COMPARED]]
        vectors, rows = self._corpus.vectors, self._corpus.rows
        blocks = np.array_split(placements, len(placements) // MOST_COMPARED + 1)
        return np.concatenate([closeness(vectors[rows[block]] @ vectors[rows[near]].T) for block in blocks])

    def _missed(self, theirs: np.ndarray, gap: int, run: np.ndarray) -> float:
        """How many messages the home would have had during the run, at its pace around the gap."""
        sides = theirs[:gap][-PACE_OVER - 1 :], theirs[gap:][: PACE_OVER + 1]
        before, after = (np.diff(np.searchsorted(self._all_days, self._days[side])) for side in sides)
        days = self._days[run]
        during = np.searchsorted(self._all_days, days.max(), "right") - np.searchsorted(self._all_days, days.min())
        return expected_in_gap(before, after, int(during))

    def _usual_closeness(self, theirs: np.ndarray, gap: int, size: int) -> float:
        size = min(size, len(theirs) // 3)
        sides = (side for side in (theirs[:gap][-size:], theirs[gap:][:size]) if len(side))
        return float(np.concatenate([self._closeness(side, theirs[~np.isin(theirs, side)]) for side in sides]).mean())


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

    return np.concatenate(on_two_cores(best, in_blocks(np.arange(len(corpus.rows)), ROWS_AT_ONCE)))
