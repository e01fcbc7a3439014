"""How many of a plan's messages are wrong, from their confidences and from a spot check."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import NormalDist
from typing import Annotated

from mailaudit.views.row import Row, described

# All of one plan's log odds may be off together, by a normal amount with this deviation.
SPREAD = 0.8
# Like messages are wrong together, so their number varies this much more than that of independent ones.
CLUMPING = 2
_SHIFTS = [SPREAD * step / 5 for step in range(-25, 16)]


@dataclass(frozen=True)
class Estimate(Row):
    least: Annotated[int, described("Nine times in ten, the true number is from this to `most`")]
    likely: int
    most: int
    checked: Annotated[int, described("How many messages the spot check has seen")]
    found: Annotated[int, described("How many of those were wrong. They no longer move, and are not counted")]


def estimate(confidences: Iterable[float], checks: Iterable[tuple[float, bool]]) -> Estimate:
    """confidences: of the messages that nobody has looked at. checks: (confidence, whether it was right)."""
    counts, checked = Counter(round(confidence, 2) for confidence in confidences), list(checks)
    outcomes = []
    for shift in _SHIFTS:
        seen = (abs(is_right - _chance_wrong(confidence, shift)) for confidence, is_right in checked)
        log_weight = sum(map(math.log, seen)) - (shift / SPREAD) ** 2 / 2
        chances = [(_chance_wrong(confidence, shift), count) for confidence, count in counts.items()]
        mean = sum(count * chance for chance, count in chances)
        variance = CLUMPING * sum(count * chance * (1 - chance) for chance, count in chances)
        outcomes.append((log_weight, NormalDist(mean, math.sqrt(variance) + 0.01)))
    likeliest = max(log_weight for log_weight, _ in outcomes)
    outcomes = [(math.exp(log_weight - likeliest), outcome) for log_weight, outcome in outcomes]
    whole = sum(weight for weight, _ in outcomes)

    def share_up_to(wrong: int) -> float:
        return sum(weight * outcome.cdf(wrong + 0.5) for weight, outcome in outcomes) / whole

    least, likely, most = (bisect_left(range(counts.total()), share, key=share_up_to) for share in (0.05, 0.5, 0.95))
    return Estimate(least, likely, most, len(checked), sum(not is_right for _, is_right in checked))


def _chance_wrong(confidence: float, shift: float) -> float:
    right = min(max(confidence, 0.005), 0.995)
    return 1 / (1 + right / (1 - right) * math.exp(shift))
