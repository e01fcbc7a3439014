"""Suggestions for several messages, and for mail that a sync has seen."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Annotated

from pydantic import computed_field

from mailaudit.model.suggestion import GUESS_BELOW, Ranking, Suggestion
from mailaudit.views.message import ReadMessage
from mailaudit.views.row import AboutMail, InAccount, Row, described


@dataclass(frozen=True)
class JointSuggestion(Row):
    folder: str
    confidence: Annotated[float, described("The mean over the messages")]
    best_for: Annotated[int, described("For how many of them it is the first suggestion")]


@dataclass(frozen=True)
class JointSuggestions(InAccount):
    """For several messages that are to go to one folder."""

    each: Annotated[Sequence[Ranking], described("In the order asked")]

    @computed_field(description="One folder for them all, the best first")
    def together(self) -> list[JointSuggestion]:
        return _averaged(self.each)

    @computed_field(description="Whether even the best is only a guess")
    def unsure(self) -> bool:
        return all(joint.confidence < GUESS_BELOW for joint in _averaged(self.each))


@dataclass(frozen=True)
class BestFolder(AboutMail):
    folder: Annotated[str, described("Where it is now")]
    suggestion: Suggestion
    leave: float


@dataclass(frozen=True)
class OpenedMessage(Ranking, ReadMessage):
    """A message as mailaudit has read it. It has no suggestions while the model is being built."""


def _averaged(rankings: Sequence[Ranking]) -> list[JointSuggestion]:
    means: defaultdict[str, float] = defaultdict(float)
    for suggestion in chain.from_iterable(ranking.suggestions for ranking in rankings):
        means[suggestion.folder] += suggestion.confidence / len(rankings)
    firsts = Counter(best.folder for ranking in rankings for best in ranking.suggestions[:1])
    joint = (JointSuggestion(folder, mean, firsts[folder]) for folder, mean in means.items())
    return sorted(joint, key=lambda suggestion: -suggestion.confidence)
