"""Mail as arrays, and the tables that say what is filed where."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.nearest import ABSENT
from mailaudit.embed.packed import ROWS_AT_ONCE, Terms
from mailaudit.embed.ragged import cells_of, in_blocks
from mailaudit.embed.recipe import SENDER_WORD, SUBJECT, TermWeights
from mailaudit.folders.topics import Topic, telling_words
from mailaudit.model.term_table import TermTable
from mailaudit.model.ties import NO_KEY, TIES

# How many messages with the same tie are looked at on each side in time.
TIED_EACH_SIDE = 16
# Sorting by key * _DAYS + day sorts by key and then by day.
_DAYS = 100_000.0


@dataclass(frozen=True)
class MessageArrays:
    days: np.ndarray  # (n,) since 1970
    keys: np.ndarray  # (n, len(TIES))
    terms: sp.csr_array  # (n, vocabulary) TF-IDF. For a whole account they may be Weights, which only give rows

    def __len__(self) -> int:
        return len(self.days)

    def __getitem__(self, rows: np.ndarray) -> "MessageArrays":
        return MessageArrays(self.days[rows], self.keys[rows], self.terms[rows])

    def holding(self, rows: np.ndarray) -> sp.csr_array:
        """A 1 for each term of these rows."""
        terms = self.terms.counts[rows] if isinstance(self.terms, TermWeights) else self.terms[rows]
        terms.data[:] = 1
        return terms

    @property
    def lengths(self) -> np.ndarray:
        """How many terms each has."""
        return self.terms.counts.lengths if isinstance(self.terms, TermWeights) else np.diff(self.terms.indptr)

    @property
    def threads(self) -> np.ndarray:
        return self.keys[:, TIES.index("thread")]


@dataclass(frozen=True)
class Lexicon:
    """By column of the vocabulary."""

    terms: Terms
    marks: np.ndarray  # which part of a message the term is from
    names: dict[str, sp.csr_array]  # see name_words


class _Timeline(NamedTuple):
    """Rows by key, and then by date."""

    positions: np.ndarray = np.zeros(0)
    rows: np.ndarray = np.array([ABSENT], np.int32)  # the extra last cell maps ABSENT to itself

    def adding(self, keys: np.ndarray, days: np.ndarray, rows: np.ndarray) -> "_Timeline":
        positions, rows = (keys * _DAYS + days)[keys != NO_KEY], rows[keys != NO_KEY]
        if not len(rows):
            return self
        order = np.argsort(positions, kind="stable")
        at = np.searchsorted(self.positions, positions[order])
        return _Timeline(np.insert(self.positions, at, positions[order]), np.insert(self.rows, at, rows[order]))

    def without(self, rows: np.ndarray) -> "_Timeline":
        if not len(rows):
            return self
        kept = ~np.isin(self.rows, rows)
        return _Timeline(self.positions[kept[:-1]], self.rows[kept])


class EvidenceTables:
    """The mail that gives evidence.

    members: (n, topics), the weight of each message in each topic; a row of zeros gives no evidence.
    """

    members: sp.csr_array
    masses: np.ndarray
    sizes: np.ndarray

    def __init__(
        self,
        mail: MessageArrays,
        members: sp.csr_array,
        lexicon: Lexicon,
        counted: tuple[sp.csr_array, np.ndarray] | None = None,
    ) -> None:
        """counted: the term table and its totals, if they have been worked out before."""
        self.mail, self.lexicon = mail, lexicon
        rows = np.flatnonzero(np.diff(members.indptr))
        self.term_table = TermTable(counted[0] if counted else _term_table(mail, members, rows))
        self.term_totals = counted[1] if counted else self.term_table.settle().sum(axis=1)
        self._timelines = [_Timeline().adding(keys[rows], mail.days[rows], rows) for keys in mail.keys.T]
        self._arrivals = _Timeline()
        self._take(members, rows)

    def make_room(self, mail: MessageArrays, topics: int) -> None:
        """mail: as before, with any new rows last."""
        self.mail, old = mail, self.members
        ends = np.pad(old.indptr, (0, len(mail) - old.shape[0]), "edge")
        self.term_table.widen(topics)
        self.members = sp.csr_array((old.data, old.indices, ends), (len(mail), topics))
        self.masses, self.sizes = (np.pad(sums, (0, topics - len(sums))) for sums in (self.masses, self.sizes))

    def refile(self, rows: np.ndarray, homes: sp.csr_array) -> None:
        """homes: (rows, topics), in place of what they had."""
        mail, members = self.mail, self.members
        before, terms = members[rows], mail.holding(rows)
        change, leaving = sp.csr_array(homes - before), rows[np.diff(before.indptr) > 0]
        self.term_table.add(terms, change)
        np.add.at(self.term_totals, terms.indices, np.repeat(change.sum(axis=1), np.diff(terms.indptr)))
        filed = rows[np.diff(homes.indptr) > 0]
        self._timelines = [
            timeline.without(leaving).adding(keys[filed], mail.days[filed], filed)
            for timeline, keys in zip(self._timelines, mail.keys.T, strict=True)
        ]
        self._arrivals = self._arrivals.without(leaving)
        self._take(members + membership(rows, np.arange(len(rows)), (len(mail), len(rows))) @ change, filed)

    def _take(self, members: sp.csr_array, new: np.ndarray) -> None:
        self.members, self.masses = members, members.sum(axis=0)
        self.sizes = np.bincount(members.indices, minlength=members.shape[1])
        self.last_day = self.mail.days[np.diff(members.indptr) > 0].max(initial=0)
        homes = members[new]
        rows = np.repeat(new, np.diff(homes.indptr))
        self._arrivals = self._arrivals.adding(homes.indices, self.mail.days[rows], rows)

    def tied(self, tie: str, keys: np.ndarray, days: np.ndarray) -> np.ndarray:
        """(queries, 2 * TIED_EACH_SIDE): the rows with the same key that are nearest in time, or ABSENT."""
        column = TIES.index(tie)
        positions, rows = self._timelines[column]
        keys = keys[:, column]
        at = np.searchsorted(positions, keys * _DAYS + days)[:, None] + np.arange(-TIED_EACH_SIDE, TIED_EACH_SIDE)
        found = rows[np.where((at >= 0) & (at < len(positions)), at, ABSENT)]
        return np.where((found != ABSENT) & (self.mail.keys[found, column] == keys[:, None]), found, ABSENT)

    def all_tied(self, tie: str, query: MessageArrays) -> np.ndarray:
        """Every row with the same key as this one message."""
        positions, rows = self._timelines[TIES.index(tie)]
        first, stop = np.searchsorted(positions, (query.keys[0, TIES.index(tie)] + np.arange(2)) * _DAYS)
        return rows[first:stop]

    def count_tied(self, tie: str, keys: np.ndarray) -> np.ndarray:
        positions = self._timelines[TIES.index(tie)].positions
        return positions.searchsorted((keys + 1) * _DAYS) - positions.searchsorted(keys * _DAYS)

    def filed_within(self, days: np.ndarray, within: float) -> np.ndarray:
        positions = self._timelines[TIES.index("any")].positions
        return positions.searchsorted(days + within) - positions.searchsorted(days - within)

    def filed_after(self, days: np.ndarray) -> np.ndarray:
        positions = self._timelines[TIES.index("any")].positions
        return len(positions) - positions.searchsorted(days, "right")

    def arrivals(self, topics: np.ndarray, days: np.ndarray, within: float) -> np.ndarray:
        """How many messages of each topic are dated within so many days."""
        centre = topics * _DAYS + days
        return self._arrivals.positions.searchsorted(centre + within) - self._arrivals.positions.searchsorted(
            centre - within
        )

    def votes(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """(queries, topics): the weights of the listed rows, summed by topic."""
        members, present = self.members, rows != ABSENT
        cells, ends = cells_of(members.indptr, rows[present])
        counts, shape = np.diff(ends), (len(rows), members.shape[1])
        places = np.repeat(present.nonzero()[0] * shape[1], counts) + members.indices[cells]
        sums = np.bincount(places, np.repeat(weights[present], counts) * members.data[cells], shape[0] * shape[1])
        return sums.reshape(shape).astype(np.float32)


def _term_table(mail: MessageArrays, members: sp.csr_array, rows: np.ndarray) -> sp.csr_array:
    """(terms, topics). Summed over blocks that hold few topics each, so that the parts hardly overlap."""
    by_topic = rows[np.argsort(members.indices[members.indptr[rows]], kind="stable")]

    def part(block: np.ndarray) -> tuple[np.ndarray, sp.csr_array]:
        topics = np.unique((own := members[block]).indices)
        return topics, own[:, topics].T.tocsr() @ mail.holding(block)

    topics, parts = zip(*on_all_cores(part, in_blocks(by_topic, 2 * ROWS_AT_ONCE) or [rows]), strict=True)
    table = sp.vstack(parts, format="csr")
    del parts
    table = table.T.tocsr()
    cells = (table.data, np.concatenate(topics).astype(table.indices.dtype)[table.indices], table.indptr)
    table = sp.csr_array(cells, shape=(table.shape[0], members.shape[1]))
    table.sum_duplicates()
    return table


def paired(firsts: np.ndarray, topics: np.ndarray, topic_count: int) -> np.ndarray:
    """One number for each pair. Threads times topics can pass 32 bits."""
    return firsts.astype(np.int64, copy=False) * topic_count + topics


def membership(
    rows: np.ndarray, topics: np.ndarray, shape: tuple[int, int], weights: np.ndarray | None = None
) -> sp.csr_array:
    """The members matrix of (row, topic) pairs. A pair that is repeated, as by copies, counts once."""
    weights = np.ones(len(rows)) if weights is None else weights
    heaviest_first = np.argsort(-weights, kind="stable")
    kept = heaviest_first[np.unique(paired(rows, topics, shape[1])[heaviest_first], return_index=True)[1]]
    return sp.csr_array(
        (weights[kept].astype(np.float32), (rows[kept].astype(np.int32), topics[kept].astype(np.int32))), shape
    )


def name_words(
    topics: Sequence[Topic], columns_of: Callable[[list[str]], np.ndarray], terms: int
) -> dict[str, sp.csr_array]:
    """For each part of a message, (terms, topics): the share of the topic's name that a term is."""
    cells = telling_words([topic.stem[-1] for topic in topics])
    marks = {"text": "", "subject": SUBJECT, "sender": SENDER_WORD}
    columns = columns_of([mark + word for mark in marks.values() for word, _, _ in cells]).reshape(3, -1)
    at, shares = np.array([cell[1] for cell in cells], np.int32), np.array([cell[2] for cell in cells], np.float32)
    return {
        part: sp.csr_array((shares[own > 0], (own[own > 0].astype(np.int32), at[own > 0])), (terms, len(topics)))
        for part, own in zip(marks, columns, strict=True)
    }
