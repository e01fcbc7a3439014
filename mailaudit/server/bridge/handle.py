"""What the bridge needs from the daemon, for each account."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

from mailaudit.accounts.workspace import Workspace
from mailaudit.mail.message import Message
from mailaudit.model.suggestion import Ranking
from mailaudit.server.bridge.progress import ProgressCount


class Suggests(Protocol):
    @property
    def ready(self) -> bool: ...

    def refresh(self) -> None: ...

    def catch_up(self) -> None:
        """Returns once the model has learnt all that is in the store."""

    def expect_moves(self, since: float) -> None: ...

    def settle(self) -> None:
        """Waits, not for long, until the moves that were announced have been seen."""

    def suggest(self, messages: Sequence[Message], count: int) -> list[Ranking]: ...


@dataclass(frozen=True)
class AccountHandle:
    work: Workspace
    model: Suggests
    sync_now: Callable[[], None]
    sync_soon: Callable[[], None]
    audit_soon: Callable[[], None]
    progress: ProgressCount = field(default_factory=ProgressCount)

    @property
    def counted(self) -> Workspace:
        return replace(self.work, progress=self.progress)
