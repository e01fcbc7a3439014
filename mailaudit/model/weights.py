"""The fitted constants. The scripts tests/benchmarks/fit*.py write weights.json."""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_suffix(".json")
# What is out of place with at least this chance is reported, be it one message or many.
REPORT_FROM = 0.65


@dataclass(frozen=True)
class Weights:
    # Before a mailbox has had its say: the weight of each kind of evidence.
    evidence: dict[str, float]
    # For each kind of fault, its log likelihood ratio: a weight for each sign, and a constant.
    faults: dict[str, dict[str, float]]
    # For each sign about a suggestion, and a constant: its weight for each outcome.
    calibration: dict[str, list[float]]
    # For each kind of mishap, its log odds: a weight for each sign, and a constant.
    mishaps: dict[str, dict[str, float]]
    # For each sign about what follows from the owner's answers, and a constant: its weight in the log odds.
    answers: dict[str, float]

    def chance_of_mishap(self, kind: str, signs: Mapping[str, float]) -> float:
        weights = self.mishaps[kind]
        odds = weights["constant"] + sum(weights[name] * value for name, value in signs.items())
        return (1 + math.tanh(odds / 2)) / 2

    def starting(self, kinds: Iterable[str]) -> list[float]:
        """A kind of evidence that is newer than the fit starts at 0."""
        return [self.evidence.get(kind, 0.0) for kind in kinds]


FITTED = Weights(**json.loads(FILE.read_bytes()))
