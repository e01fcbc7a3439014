"""What speaks for each of a few candidate topics, for each message."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.nearest import ABSENT, Neighbours
from mailaudit.embed.ragged import in_columns, narrowed
from mailaudit.embed.recipe import PERSON, SENDER_WORD, SIGNATURE, SUBJECT
from mailaudit.model.tables import EvidenceTables, MessageArrays
from mailaudit.model.weights import FITTED

CANDIDATES = 12
IMPOSSIBLE = -40.0

# To add a kind, name it here and have gather() compute it; then run tests/benchmarks/fit.py for its weight.
KINDS = (
    "neighbours",
    "close neighbours",
    "recent neighbours",
    "this week's neighbours",
    "nearest",
    "nearest recent",
    "thread",
    "sender",
    "sender lately",
    "subject",
    "subject lately",
    "circle",
    "domain",
    "list",
    "any lately",
    "size",
    "arrivals 10",
    "arrivals 60",
    "arrivals 365",
    "terms",
    "telling terms",
    "term odds",
    "usual text",
    "usual people",
    "usual subject",
    "name in text",
    "name in subject",
    "name in sender",
)
STARTING_WEIGHTS = dict(zip(KINDS, FITTED.starting(KINDS), strict=True))


@dataclass(frozen=True)
class Queries:
    mail: MessageArrays
    neighbours: Neighbours
    left_out: sp.csr_array  # (queries, filed rows): the mail that may not speak, such as the message itself

    def __len__(self) -> int:
        return len(self.mail)

    def __getitem__(self, at: np.ndarray) -> "Queries":
        return Queries(
            self.mail[at], Neighbours(self.neighbours.rows[at], self.neighbours.cosines[at]), self.left_out[at]
        )

    def allowed(self, rows: np.ndarray) -> np.ndarray:
        """(queries, m) lists of rows, with ABSENT in place of those that are left out."""
        if not self.left_out.nnz:
            return rows
        silenced = self.left_out[np.repeat(np.arange(len(rows)), rows.shape[1]), rows.ravel()]
        return np.where(silenced.reshape(rows.shape) > 0, ABSENT, rows)


@dataclass(frozen=True)
class Evidence:
    topics: np.ndarray  # (queries, m) the candidates
    features: np.ndarray  # (queries, m, kinds)
    # (queries, m) the log of how many topics each candidate stands for: the last is a sample of all the others.
    offsets: np.ndarray

    @classmethod
    def joined(cls, parts: list["Evidence"]) -> "Evidence":
        return cls(
            *(np.concatenate([getattr(part, name) for part in parts]) for name in ("topics", "features", "offsets"))
        )


def gather(tables: EvidenceTables, queries: Queries, required: np.ndarray | None = None) -> Evidence:
    """required: (queries,) a topic that must be the first candidate."""
    by_topic = _from_neighbours(tables, queries) | _from_ties(tables, queries)
    terms = _TermCounts(tables, queries)
    promise = terms.rough_shares() + sum(by_topic[kind].share for kind in ("neighbours", "thread", "sender", "subject"))
    named = {
        f"name in {part}": (queries.mail.terms.sign() @ words).toarray() for part, words in tables.lexicon.names.items()
    }
    promise += 0.1 * (by_topic["any lately"].share + sum(named.values()))
    topics, offsets = _candidates(promise, tables.sizes, required)
    features = {kind: tally.at(topics) for kind, tally in by_topic.items()}
    features |= terms.features(topics) | _from_time(tables, queries, topics, terms.silenced)
    features |= {kind: 3 * np.take_along_axis(shares, topics, 1) for kind, shares in named.items()}
    return Evidence(topics, np.stack([features[kind] for kind in KINDS], axis=-1, dtype=np.float32), offsets)


def _candidates(promise: np.ndarray, sizes: np.ndarray, required: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    promise = np.where(sizes > 0, promise + 1e-9 * sizes, -1)
    if required is not None:
        promise[np.arange(len(promise)), required] = np.inf
    ranking = np.argsort(-promise, axis=1)
    others = int(np.count_nonzero(sizes)) - CANDIDATES
    # The median of the others stands for them all.
    topics = ranking[:, [*range(CANDIDATES), CANDIDATES + max(others, 0) // 2]] if len(sizes) > CANDIDATES else ranking
    offsets = np.where(sizes[topics] > 0, 0, IMPOSSIBLE).astype(np.float32)
    offsets[:, CANDIDATES:] += np.log(max(others, 1))
    return topics, offsets


def _log(values: np.ndarray, floor: float) -> np.ndarray:
    """Zero for no evidence, and of a size like the other kinds'."""
    return np.log1p(np.maximum(values, 0) / floor) / 2


@dataclass(frozen=True)
class _Tally:
    """Votes by topic. doubt is the weight of a vote for nobody, which tempers a few weak votes."""

    votes: np.ndarray
    doubt: float = 1e-9
    floor: float = 0.0  # shares are taken as logarithms down to about this
    power: float = 0.0  # if set, votes are powers of cosines, and their root is about the largest

    @property
    def share(self) -> np.ndarray:
        return self.votes / (self.votes.sum(axis=1, keepdims=True) + self.doubt)

    def at(self, topics: np.ndarray) -> np.ndarray:
        votes = np.take_along_axis(self.votes, topics, 1)
        if self.power:
            return 3 * votes ** (1 / self.power)
        share = votes / (self.votes.sum(axis=1, keepdims=True) + self.doubt)
        return _log(share, self.floor) if self.floor else 3 * share


def _days_apart(tables: EvidenceTables, queries: Queries, rows: np.ndarray) -> np.ndarray:
    return np.abs(tables.mail.days[rows] - queries.mail.days[:, None]).astype(np.float32)


def _from_neighbours(tables: EvidenceTables, queries: Queries) -> dict[str, _Tally]:
    rows = queries.allowed(queries.neighbours.rows)
    cosines, apart = np.maximum(queries.neighbours.cosines, 0), _days_apart(tables, queries, rows)
    recent = cosines * (0.25 + 0.75 * np.exp(-apart / 45))
    return {
        "neighbours": _Tally(tables.votes(rows, cosines**3), floor=0.003),
        "close neighbours": _Tally(tables.votes(rows, cosines**8), doubt=0.01),
        "recent neighbours": _Tally(tables.votes(rows, recent**2), floor=0.003),
        "this week's neighbours": _Tally(tables.votes(rows, cosines**2 * np.exp(-apart / 10)), 0.01, floor=0.003),
        "nearest": _Tally(tables.votes(rows, cosines**12), power=12),
        "nearest recent": _Tally(tables.votes(rows, recent**12), power=12),
    }


def _from_ties(tables: EvidenceTables, queries: Queries) -> dict[str, _Tally]:
    tallies = {}
    for tie, fades_in in {
        "thread": 0,
        "sender": 30,
        "subject": 10,
        "circle": 0,
        "domain": 0,
        "list": 0,
        "any": 2,
    }.items():
        rows = queries.allowed(tables.tied(tie, queries.mail.keys, queries.mail.days))
        if tie != "any":
            tallies[tie] = _Tally(tables.votes(rows, np.ones(rows.shape)), doubt=1, floor=0.02)
        if fades_in:
            weights = np.exp(-_days_apart(tables, queries, rows) / fades_in)
            tallies[f"{tie} lately"] = _Tally(tables.votes(rows, weights), doubt=0.3)
    return tallies


def _from_time(
    tables: EvidenceTables, queries: Queries, topics: np.ndarray, silenced: np.ndarray
) -> dict[str, np.ndarray]:
    # After a holiday, the folders that were busy before it still count as busy.
    days = np.minimum(queries.mail.days, tables.last_day)[:, None]
    own = np.take_along_axis(silenced, topics, 1).clip(max=queries.left_out.sum(axis=1)[:, None])
    arrivals = {f"arrivals {span}": _log(tables.arrivals(topics, days, span) - own, 0.5) for span in (10, 60, 365)}
    return arrivals | {"size": _log(tables.sizes[topics], 1)}


class _TermCounts:
    """For each term of each query, how many messages of each topic hold it, less those that are left out."""

    def __init__(self, tables: EvidenceTables, queries: Queries) -> None:
        self._tables, self._terms = tables, queries.mail.terms
        self._owner = np.repeat(np.arange(len(queries)), np.diff(self._terms.indptr))
        used, self._position = np.unique(self._terms.indices, return_inverse=True)
        self._table = tables.term_table.of(used)
        self.silenced = (queries.left_out @ tables.members).toarray()
        # What is left out is one message or lies in one topic, so its terms are spread as it is.
        self._spread = self.silenced / np.maximum(queries.left_out.sum(axis=1), 1)[:, None]
        self._own = np.zeros(self._terms.nnz, np.float32)
        if queries.left_out.nnz and self._terms.nnz:
            left_out, silent = narrowed(queries.left_out)
            holders = left_out @ in_columns(tables.mail.holding(silent), used)
            holders.sort_indices()
            self._own = holders[self._owner, self._position]
        self._totals = np.maximum(
            tables.term_totals[self._terms.indices] - self._own * self._spread.sum(axis=1)[self._owner], 0
        )

    def _summed(self, weights: np.ndarray, columns: np.ndarray, values: np.ndarray) -> np.ndarray:
        return sp.csr_array((weights, columns, self._terms.indptr), (self._terms.shape[0], len(values))) @ values

    def rough_shares(self) -> np.ndarray:
        weights = self._terms.data / (self._totals + 1)
        own = np.bincount(self._owner, weights * self._own, minlength=len(self._spread))
        shares = self._summed(weights, self._position, self._table) - own[:, None] * self._spread
        return shares / (self._terms.sum(axis=1)[:, None] + 1e-9)

    def features(self, topics: np.ndarray) -> dict[str, np.ndarray]:
        def by_term(by_query: np.ndarray) -> np.ndarray:
            return np.repeat(by_query, np.diff(self._terms.indptr), axis=0)

        # In place and in float32: these are the largest arrays of an audit.
        cells = by_term(topics)
        cells += self._position[:, None] * self._table.shape[1]
        counts, own = self._table.take(cells), by_term(np.take_along_axis(self._spread, topics, 1))
        own *= self._own[:, None]
        counts -= own
        np.maximum(counts, 0, out=counts)
        shares = counts / (self._totals[:, None] + 1)
        odds = by_term((self._tables.sizes.sum() / (3 * (self._tables.sizes[topics] + 0.3))).astype(np.float32))
        odds *= counts
        odds += 1
        odds *= 3 / (self._totals[:, None] + 3)
        np.log(odds, out=odds)
        weights, each = self._terms.data, np.arange(self._terms.nnz)
        # The size of the topic, as its counts see it.
        mass = np.maximum(self._tables.masses[topics] - np.take_along_axis(self.silenced, topics, 1), 0) + 1
        marks = self._tables.lexicon.marks[self._terms.indices]
        people, subject = np.isin(marks, [ord(PERSON), ord(SENDER_WORD), ord(SIGNATURE)]), marks == ord(SUBJECT)
        usual = {
            f"usual {part}": _log(self._summed(weights**2 * chosen, each, counts) / mass, 0.002)
            for part, chosen in {"text": ~people & ~subject, "people": people, "subject": subject}.items()
        }
        return usual | {
            "terms": _log(self._summed(weights, each, shares) / (self._terms.sum(axis=1)[:, None] + 1e-9), 0.001),
            "telling terms": _log(self._summed(weights, each, shares**2), 0.001),
            "term odds": self._summed(weights, each, odds) / 4,
        }
