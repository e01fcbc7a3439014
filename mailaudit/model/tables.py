"""Mail as arrays, and the tables that say what is filed where."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.growing import GrowingArray, SortedTable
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


def _positions(keys: np.ndarray, days: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """In a timeline, which has rows by key and then by date; and the rows that have one."""
    return (keys * _DAYS + days)[keys != NO_KEY], rows[keys != NO_KEY]


class EvidenceTables:
    """The mail that gives evidence.

    members: (n, topics), the weight of each message in each topic; a row of zeros gives no evidence.
    """

    def __init__(
        self,
        mail: MessageArrays,
        members: sp.csr_array,
        lexicon: Lexicon,
        counted: tuple[sp.csr_array, np.ndarray] | None = None,
    ) -> None:
        """counted: the term table and its totals, if they have been worked out before."""
        self.mail, self.members, self.lexicon = mail, members, lexicon
        self._growing = [GrowingArray(part) for part in (members.data, members.indices, members.indptr)]
        self.masses, self.sizes = members.sum(axis=0), _sizes(members)
        self.is_filed = np.diff(members.indptr) > 0
        rows = np.flatnonzero(self.is_filed)
        self.term_table = TermTable(counted[0] if counted else _term_table(mail, members, rows))
        self.term_totals = counted[1] if counted else self.term_table.settle().sum(axis=1)
        *self._timelines, self._arrivals = (
            SortedTable(*entries, ABSENT) for entries in self._entries(rows, members[rows])
        )

    @property
    def last_day(self) -> float:
        timeline = self._timelines[TIES.index("any")]
        return self.mail.days[timeline.values_at(np.array([len(timeline) - 1]))].max(initial=0) if timeline else 0

    def make_room(self, mail: MessageArrays, topics: int) -> None:
        """mail: as before, with any new rows last."""
        self.mail, new = mail, len(mail) - len(self.is_filed)
        self.term_table.widen(topics)
        self._replace_members(len(self.is_filed), sp.csr_array((new, topics), dtype=np.float32))
        self.is_filed = np.append(self.is_filed, np.zeros(new, bool))
        self.masses, self.sizes = (np.pad(sums, (0, topics - len(sums))) for sums in (self.masses, self.sizes))

    def refile(self, rows: np.ndarray, homes: sp.csr_array) -> None:
        """homes: (rows, topics), in place of what they had."""
        before, terms = self.members[rows], self.mail.holding(rows)
        change = sp.csr_array(homes - before)
        self.term_table.add(terms, change)
        np.add.at(self.term_totals, terms.indices, np.repeat(change.sum(axis=1), np.diff(terms.indptr)))
        leaving, self.is_filed[rows] = rows[self.is_filed[rows]], np.diff(homes.indptr) > 0
        for timeline, entries in zip((*self._timelines, self._arrivals), self._entries(rows, homes), strict=True):
            timeline.remove(leaving)
            timeline.add(*entries)
        self.masses, self.sizes = self.masses + change.sum(axis=0), self.sizes + _sizes(homes) - _sizes(before)
        # What is filed is mostly new, and so in one of the last rows.
        later = self.members[(first := rows.min()) :]
        spread = membership(rows - first, np.arange(len(rows)), (later.shape[0], len(rows)))
        self._replace_members(first, later + spread @ change)

    def _replace_members(self, first: int, later: sp.csr_array) -> None:
        """From this row on."""
        (data, indices, ends), cells = self._growing, self.members.indptr[first]
        parts = (
            data.extended(later.data, cells),
            indices.extended(later.indices, cells),
            ends.extended(cells + later.indptr, first),
        )
        self.members = sp.csr_array(parts, (first + later.shape[0], later.shape[1]))

    def _entries(self, rows: np.ndarray, homes: sp.csr_array) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For the timeline of each tie, and then for that of the topics."""
        mail, filed = self.mail, rows[np.diff(homes.indptr) > 0]
        yield from (_positions(keys[filed], mail.days[filed], filed) for keys in mail.keys.T)
        placed = np.repeat(rows, np.diff(homes.indptr))
        yield _positions(homes.indices, mail.days[placed], placed)

    def tied(self, tie: str, keys: np.ndarray, days: np.ndarray) -> np.ndarray:
        """(queries, 2 * TIED_EACH_SIDE): the rows with the same key that are nearest in time, or ABSENT."""
        column = TIES.index(tie)
        timeline, keys = self._timelines[column], keys[:, column]
        middles = timeline.count_below(keys * _DAYS + days)
        found = timeline.values_at(middles[:, None] + np.arange(-TIED_EACH_SIDE, TIED_EACH_SIDE))
        return np.where((found != ABSENT) & (self.mail.keys[found, column] == keys[:, None]), found, ABSENT)

    def all_tied(self, tie: str, query: MessageArrays) -> np.ndarray:
        """Every row with the same key as this one message."""
        timeline, key = self._timelines[TIES.index(tie)], query.keys[0, TIES.index(tie)]
        return timeline.values_at(np.arange(*timeline.count_below((key + np.arange(2)) * _DAYS)))

    def count_tied(self, tie: str, keys: np.ndarray) -> np.ndarray:
        return _between(self._timelines[TIES.index(tie)], keys * _DAYS, (keys + 1) * _DAYS)

    def filed_within(self, days: np.ndarray, within: float) -> np.ndarray:
        return _between(self._timelines[TIES.index("any")], days - within, days + within)

    def filed_after(self, days: np.ndarray) -> np.ndarray:
        timeline = self._timelines[TIES.index("any")]
        return len(timeline) - timeline.count_below(np.nextafter(days, np.inf))

    def arrivals(self, topics: np.ndarray, days: np.ndarray, within: float) -> np.ndarray:
        """How many messages of each topic are dated within so many days."""
        centre = topics * _DAYS + days
        return _between(self._arrivals, centre - within, centre + within)

    def votes(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """(queries, topics): the weights of the listed rows, summed by topic."""
        members, present = self.members, rows != ABSENT
        cells, ends = cells_of(members.indptr, rows[present])
        counts, shape = np.diff(ends), (len(rows), members.shape[1])
        places = np.repeat(present.nonzero()[0] * shape[1], counts) + members.indices[cells]
        sums = np.bincount(places, np.repeat(weights[present], counts) * members.data[cells], shape[0] * shape[1])
        return sums.reshape(shape).astype(np.float32)


def _between(timeline: SortedTable, start: np.ndarray, stop: np.ndarray) -> np.ndarray:
    return timeline.count_below(stop) - timeline.count_below(start)


def _sizes(members: sp.csr_array) -> np.ndarray:
    return np.bincount(members.indices, minlength=members.shape[1])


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
