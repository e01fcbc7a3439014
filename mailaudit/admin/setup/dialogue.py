"""How setup reaches the user."""

from collections.abc import Sequence
from typing import Protocol


class Dialogue(Protocol):
    prompts: bool  # whether anyone is there to answer

    def text(self, question: str, option: str, default: str | None = None) -> str:
        """option: the one that would have given the answer."""

    def secret(self, question: str) -> str: ...

    def agrees(self, question: str, default: bool) -> bool:
        """No, if nobody is there."""

    def choose(self, question: str, choices: Sequence[str], default: int) -> int:
        """The index of the choice."""

    def tell(self, news: str) -> None: ...

    def open_page(self, url: str) -> None: ...
