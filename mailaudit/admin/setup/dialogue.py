"""How setup reaches the user."""

from collections.abc import Sequence
from typing import Protocol

from mailaudit.admin.exclusions import FolderChoice


class Dialogue(Protocol):
    prompts: bool  # whether anyone is there to answer
    redirects_secrets: bool  # whether a stored password or a token may be sent to a server that it names

    def text(self, question: str, option: str, default: str | None = None) -> str:
        """option: the one that would have given the answer."""

    def secret(self, question: str) -> str: ...

    def agrees(self, question: str, default: bool) -> bool:
        """No, if nobody is there."""

    def choose(self, question: str, choices: Sequence[str], default: int) -> int:
        """The index of the choice."""

    def leave_out(self, folders: Sequence[FolderChoice]) -> Sequence[str]:
        """The paths of those that are to be excluded."""

    def warn(self, problem: str) -> None:
        """The next question is about what to do."""

    def tell(self, news: str) -> None: ...

    def open_page(self, url: str) -> None: ...
