"""What goes into a space, and how much each part counts."""

from collections.abc import Callable
from dataclasses import dataclass

from mailaudit.domain import Message
from mailaudit.text.terms import terms


@dataclass(frozen=True)
class Recipe:
    name: str
    version: int  # raise it when terms or vectors would come out differently: caches are then rebuilt
    dimensions: int
    neighbours: int
    terms: Callable[[Message], list[str]]


def _words(message: Message) -> list[str]:
    return [term for term in terms(f"{message.envelope.subject}\n{message.text}") if not term.isdigit()]


PAPER = Recipe("paper", version=1, dimensions=100, neighbours=30, terms=_words)
