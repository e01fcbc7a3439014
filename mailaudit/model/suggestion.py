"""Where mail belongs and why, and how well that has been guessed."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import PlainSerializer, computed_field

from mailaudit.views.row import AboutMail, Hidden, InAccount, Row, described

# A suggestion with less confidence is only a guess.
GUESS_BELOW = 0.5
# From this confidence on, questions count a message as settled, and their plan moves it.
SETTLED_FROM = 0.6
# Of what is called sure.
MOST_WRONG = 1 / 50
# The label of mail that belongs in no folder. A topic's is 1 or more.
LEAVE = 0


@dataclass(frozen=True)
class Example(AboutMail):
    folder: str
    similarity: Annotated[float, PlainSerializer(lambda cosine: round(cosine, 3), return_type=float)]


@dataclass(frozen=True, slots=True)
class Reason:
    facts: tuple[str, ...] = ()  # sentences, the strongest first
    examples: tuple[Example, ...] = ()
    phrases: tuple[str, ...] = ()

    @property
    def summary(self) -> str:
        return " ".join(self.facts[:2])


NO_REASON = Reason()


class Reasoned(Row):
    """For rows that have a reason."""

    reason: Reason

    @computed_field(alias="reason")
    def summary(self) -> str | None:
        return self.reason.summary or None

    @computed_field
    def examples(self) -> list[Example]:
        return list(self.reason.examples)

    @computed_field
    def phrases(self) -> list[str]:
        return list(self.reason.phrases)


@dataclass(frozen=True)
class Suggestion(Reasoned):
    folder: str
    confidence: float
    reason: Hidden[Reason] = NO_REASON
    sure: Annotated[bool, described("By this account's own record, at most 1 in 50 of these is wrong")] = False

    @computed_field(description="The sentences of the reason, and further ones")
    def facts(self) -> list[str]:
        return list(self.reason.facts)


@dataclass(frozen=True)
class Ranking(InAccount):
    """Where one message belongs."""

    suggestions: Annotated[Sequence[Suggestion], described("The best first")] = ()
    leave: Annotated[float, described("The chance that it belongs in none of the folders")] = 1.0
    is_left: Hidden[bool] = False  # the owner has answered that its like is to be left


@dataclass(frozen=True)
class RunningScore(Row):
    """How the suggestions did on the latest mail, each asked before the message was learnt. Null: nothing to count."""

    answers: int = 0
    top1: float | None = None
    bar: Annotated[float | None, described("The confidence from which a suggestion is sure; null if none is")] = None
    sure_share: float | None = None
    sure_right: float | None = None
