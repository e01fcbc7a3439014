"""The fitted constants. fit.py and fit_calibration.py in tests/benchmarks write weights.json."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

FILE = Path(__file__).with_suffix(".json")


@dataclass(frozen=True)
class Weights:
    # Before a mailbox has had its say: the weight of each kind of evidence.
    evidence: dict[str, float]
    # For each kind of fault, its log likelihood ratio: a weight for each sign, and a constant.
    faults: dict[str, dict[str, float]]
    # For each sign about a suggestion, and a constant: its weight for each outcome.
    calibration: dict[str, list[float]]

    def starting(self, kinds: Iterable[str]) -> list[float]:
        """A kind of evidence that is newer than the fit starts at 0."""
        return [self.evidence.get(kind, 0.0) for kind in kinds]


FITTED = Weights(**json.loads(FILE.read_bytes()))
