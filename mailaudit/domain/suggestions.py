"""Where mail belongs, and how well that has been guessed."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import chain, starmap

from mailaudit.domain.findings import (
    Example,
    Finding,
    Reason,
)
from mailaudit.domain.mail import (
    Envelope,
)

# A suggestion with less confidence is only a guess.
GUESS_BELOW = 0.5
# Of what is called sure.
MOST_WRONG = 1 / 50
# The label of mail that belongs in no folder. A topic's is 1 or more.
LEAVE = 0


class EmbedderName(StrEnum):
    LSA = "lsa"
    JOSE = "jose"
    MULTILINGUAL = "multilingual"


@dataclass(frozen=True, slots=True)
class Suggestion:
    folder: str
    confidence: float
    reason: Reason = field(default_factory=Reason)
    sure: bool = False


@dataclass(frozen=True, slots=True)
class Ranking:
    """Where one message belongs."""

    suggestions: Sequence[Suggestion] = ()  # the best first
    leave: float = 1.0  # the chance that it belongs in none of the folders


@dataclass(frozen=True)
class JointSuggestions:
    """For several messages that are to go to one folder."""

    each: Sequence[Ranking]

    @property
    def together(self) -> list[Suggestion]:
        means: defaultdict[str, float] = defaultdict(float)
        for one in chain.from_iterable(ranking.suggestions for ranking in self.each):
            means[one.folder] += one.confidence / len(self.each)
        return sorted(starmap(Suggestion, means.items()), key=lambda one: -one.confidence)

    @property
    def unsure(self) -> bool:
        return all(one.confidence < GUESS_BELOW for one in self.together)

    def best_for(self, folder: str) -> int:
        return sum(best.folder == folder for ranking in self.each for best in ranking.suggestions[:1])


@dataclass(frozen=True, slots=True)
class Explanation:
    envelope: Envelope
    folders: tuple[str, ...]
    finding: Finding | None  # None where it is not audited
    candidates: tuple[Suggestion, ...]
    nearest: tuple[Example, ...]
    leave: float | None = None  # as in Ranking


@dataclass(frozen=True)
class RunningScore:
    """How the suggestions did on the latest mail, each asked before the message was learnt. None: nothing to count."""

    answers: int = 0
    top1: float | None = None
    bar: float | None = None  # the confidence from which a suggestion is sure; None if none is
    sure_share: float | None = None
    sure_right: float | None = None
