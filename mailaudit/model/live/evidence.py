"""What speaks for each likely label, and what kind of case a message is. The kinds are named in weights.json."""

from dataclasses import dataclass

import numpy as np

from mailaudit.model.live.ledger import LEAVE, Ledger
from mailaudit.model.live.memory import Likeness, Memory
from mailaudit.model.live.sketch import PARTS, Sketch

CANDIDATES = 16
NEIGHBOURS = 30
_PEOPLE = [list(PARTS).index(part) for part in ("people", "sender", "name")]
_SUBJECT = list(PARTS).index("subject")
# For these, each candidate also sees how far it is behind the best.
_COMPARED = ("margin", "recent margin", "nearest", "nearest recent", "neighbours", "telling terms", "term odds")


@dataclass(frozen=True)
class Case:
    """One message, looked up in the model."""

    sketch: Sketch
    likeness: Likeness
    day: float
    thread: int
    is_reply: bool
    tied: dict[str, np.ndarray]  # rows of the ledger, by tie
    named: dict[str, np.ndarray]  # by part of the message, then by label: the share of the folder's name that it holds

    def nearest(self, count: int) -> np.ndarray:
        """Slots."""
        cosines = self.likeness.cosines
        near = np.argpartition(-cosines, count)[:count] if len(cosines) > count else np.arange(len(cosines))
        near = near[np.lexsort((-near, -cosines[near]))]
        return near[cosines[near] > 0]


@dataclass(frozen=True)
class Evidence:
    labels: np.ndarray  # the candidates
    by_label: dict[str, np.ndarray]
    of_the_case: dict[str, float]


def gather(case: Case, ledger: Ledger, memory: Memory, sizes: np.ndarray) -> Evidence:
    """sizes: by label."""
    count, near = len(sizes), case.nearest(NEIGHBOURS)
    kinds = {"margin": 2 * case.likeness.margins[0], "recent margin": 2 * case.likeness.margins[1]}
    kinds |= _from_neighbours(case, memory, near, count) | _from_ties(case, ledger, count)
    kinds |= _from_time(case, memory, count) | {f"name in {part}": 2 * share for part, share in case.named.items()}
    kinds |= {"size": _log(sizes, 1) / 2, "is leave": 1.0 * (np.arange(count) == LEAVE)}
    promise = kinds["margin"] + kinds["recent margin"] + sum(kinds[kind] for kind in _PROMISING) / 2
    labels = np.argsort(np.where(sizes > 0, -promise - 100 * kinds["is leave"], np.inf), kind="stable")
    labels = labels[: min(CANDIDATES, np.count_nonzero(sizes))]
    by_label = {kind: values[labels] for kind, values in kinds.items()} | _from_terms(case, memory, labels, count)
    for kind in _COMPARED:
        best = np.sort(np.append(by_label[kind], [0, 0]))[-2:]
        by_label[f"{kind}, lead"] = by_label[kind] - np.where(by_label[kind] >= best[1], best[0], best[1])
    return Evidence(labels, by_label, _of_the_case(case, memory, near, by_label, sizes))


_PROMISING = (
    "neighbours",
    "nearest",
    "thread",
    "sender",
    "subject",
    "any lately",
    "arrivals 10",
    "name in subject",
    "name in text",
)


def _log(values: np.ndarray, floor: float) -> np.ndarray:
    """Zero for no evidence, and of a size like the other kinds'."""
    return np.log1p(np.maximum(values, 0) / floor) / 2


def _share(labels: np.ndarray, votes: np.ndarray, count: int, doubt: float) -> np.ndarray:
    """doubt: the weight of a vote for nobody, which tempers a few weak votes."""
    return np.bincount(labels, votes, count) / (votes.sum() + doubt)


def _largest(labels: np.ndarray, values: np.ndarray, count: int) -> np.ndarray:
    largest = np.zeros(count)
    np.maximum.at(largest, labels, values)
    return largest


def _from_neighbours(case: Case, memory: Memory, near: np.ndarray, count: int) -> dict[str, np.ndarray]:
    labels, weights = memory.slots["label"][near], memory.slots["weight"][near]
    cosines, apart = case.likeness.cosines[near], case.likeness.apart[near]
    recent = cosines * (0.25 + 0.75 * np.exp(-apart / 45))
    return {
        "neighbours": _log(_share(labels, weights * cosines**3, count, 1e-4), 0.01),
        "close neighbours": 2 * _share(labels, weights * cosines**6, count, 1e-3),
        "recent neighbours": _log(_share(labels, weights * recent**2, count, 1e-3), 0.01),
        "this week's neighbours": 2 * _share(labels, weights * cosines**2 * np.exp(-apart / 7), count, 0.02),
        "nearest": 3 * _largest(labels, cosines, count),
        "nearest recent": 3 * _largest(labels, recent, count),
    }


def _from_ties(case: Case, ledger: Ledger, count: int) -> dict[str, np.ndarray]:
    kinds = {}
    for tie, rows in case.tied.items():
        rows, apart = ledger.nearest_in_time(rows, case.day)
        labels, weights = ledger.rows["label"][rows], ledger.rows["weight"][rows]
        kinds[tie] = 2 * _share(labels, weights, count, 1)
        kinds[f"{tie}, the last few"] = 2 * _share(labels, weights * 0.6 ** np.arange(len(rows)), count, 0.3)
        if tie in ("sender", "subject", "circle"):
            kinds[f"{tie} lately"] = 2 * _share(labels, weights * np.exp(-apart / 14), count, 0.3)
    return kinds


def _from_time(case: Case, memory: Memory, count: int) -> dict[str, np.ndarray]:
    slots = np.flatnonzero(np.isfinite(case.likeness.apart))
    # After a holiday, the folders that were busy before it still count as busy.
    apart = case.likeness.apart[slots] - case.likeness.apart.min(initial=np.inf) if len(slots) else np.zeros(0)
    labels, surprises = memory.slots["label"][slots], memory.slots["steps"][slots, 0, 0]
    lately = np.exp(-apart / 60)
    return {
        "any lately": 2 * _share(labels, np.exp(-apart / 2), count, 0.3),
        "this hour": 2 * _share(labels, np.exp(-case.likeness.apart[slots] * 12), count, 0.3),
        **{f"arrivals {span}": _log(np.bincount(labels, apart < span, count), 1) for span in (10, 60, 365)},
        # How hard its own mail has been to foresee.
        "surprise": 2
        * (np.bincount(labels, lately * surprises, count) + 0.8)
        / (np.bincount(labels, lately, count) + 1),
    }


def term_counts(case: Case, memory: Memory, labels: np.ndarray, count: int) -> np.ndarray:
    """(terms, labels + 1): how many remembered messages of each label hold each term; the last is for all others."""
    column = np.full(count, len(labels))
    column[labels] = np.arange(len(labels))
    cells = case.likeness.terms * (len(labels) + 1) + column[memory.slots["label"][case.likeness.slots]]
    return np.bincount(cells, minlength=len(case.sketch.hashes) * (len(labels) + 1)).reshape(-1, len(labels) + 1)


def _from_terms(case: Case, memory: Memory, labels: np.ndarray, count: int) -> dict[str, np.ndarray]:
    table = term_counts(case, memory, labels, count)
    counts, totals, weights = table[:, :-1], table.sum(axis=1, keepdims=True), case.sketch.weights
    sizes = np.bincount(memory.slots["label"] + 1, minlength=count + 1)[1:]
    shares, own = counts / (totals + 1), sizes[labels] + 0.3
    people, subject = np.isin(case.sketch.parts, _PEOPLE), case.sketch.parts == _SUBJECT
    return {
        "terms": _log(weights @ shares / (weights.sum() + 1e-9), 0.01),
        "telling terms": _log(weights @ shares**2, 0.01),
        "term odds": weights @ np.log((counts * sizes.sum() / own + 3) / (totals + 3)) / 6,
        **{
            f"usual {part}": _log((weights**2 * chosen) @ counts / (own + 1), 0.005)
            for part, chosen in {"text": ~people & ~subject, "people": people, "subject": subject}.items()
        },
    }


def _of_the_case(
    case: Case, memory: Memory, near: np.ndarray, by_label: dict[str, np.ndarray], sizes: np.ndarray
) -> dict[str, float]:
    apart, cosines, surprises = case.likeness.apart, case.likeness.cosines[near], memory.slots["steps"][:, 0, 0]
    lately, votes = np.exp(-(apart - apart.min(initial=1e9)) / 30), cosines**4
    known = np.bincount(case.likeness.terms, minlength=len(case.sketch.weights)) > 0
    return {
        "mail": np.log1p(min(sizes.sum(), 3000)) / 4,
        "folders": np.log1p(min(int(np.count_nonzero(sizes)), 100)) / 2,
        "days to the nearest": np.log1p(apart.min(initial=365)) / 2,
        "days before the latest": np.log1p(np.clip(memory.slots["day"].max(initial=0) - case.day, 0, 365)) / 3,
        "known terms": 2 * float(case.sketch.weights[known] @ case.sketch.weights[known]),
        "is a reply": float(case.is_reply),
        "surprise lately": 2 * (lately @ surprises + 0.8) / (lately.sum() + 1),
        "surprise nearby": 2 * (votes @ surprises[near] + 0.008) / (votes.sum() + 0.01),
        **{
            f"same {tie}": np.log1p(min(len(case.tied[tie]), 200)) / 2
            for tie in ("thread", "sender", "subject", "circle")
        },
        **{f"best {kind}": by_label[kind].max(initial=0) for kind in ("margin", "nearest", "telling terms")},
    }
