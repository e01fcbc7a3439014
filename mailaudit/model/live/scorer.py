"""From evidence to probabilities, by one small network that is the same for every label and account."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from mailaudit.model.live.evidence import Evidence

FILE = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Scorer:
    kinds: list[str]  # a kind of evidence that is not among them is newer than the fit, and is not heard
    centre: np.ndarray
    linear: np.ndarray
    inner: np.ndarray  # (kinds, hidden units)
    bias: np.ndarray
    outer: np.ndarray

    def chances(self, evidence: Evidence) -> np.ndarray:
        """For each candidate, and then for none of them."""
        scores = self.scores(as_matrix(evidence, self.kinds))
        shares = np.exp(scores - scores.max())
        return shares / shares.sum()

    def scores(self, matrix: np.ndarray) -> np.ndarray:
        centred = matrix - self.centre
        return centred @ self.linear + np.tanh(centred @ self.inner + self.bias) @ self.outer

    def as_json(self) -> str:
        lists = {
            name: value if name == "kinds" else value.astype(float).round(4).tolist()
            for name, value in vars(self).items()
        }
        return "{\n" + ",\n".join(f'"{name}": {json.dumps(value)}' for name, value in lists.items()) + "\n}\n"


def kinds_in(evidence: Evidence) -> list[str]:
    return [*evidence.by_label, *evidence.of_the_case, "is none"]


def as_matrix(evidence: Evidence, kinds: list[str]) -> np.ndarray:
    """(candidates + 1, kinds). The last row stands for a folder that is no candidate, or does not exist yet."""
    matrix = np.zeros((len(evidence.labels) + 1, len(kinds)), np.float32)
    for column, kind in enumerate(kinds):
        if kind in evidence.by_label:
            matrix[:-1, column] = evidence.by_label[kind]
        else:
            matrix[:, column] = evidence.of_the_case.get(kind, 0)
    matrix[-1, kinds.index("is none")] = 1
    return matrix


@cache
def shipped() -> Scorer:
    """tests/benchmarks/fit.py fits it."""
    stored = json.loads(FILE.read_bytes())
    return Scorer(stored.pop("kinds"), **{name: np.array(value, np.float32) for name, value in stored.items()})
