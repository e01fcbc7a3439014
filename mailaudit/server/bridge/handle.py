"""What the bridge needs from the daemon."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from mailaudit.accounts.workspace import Workspace
from mailaudit.admin.worklist import Worklist
from mailaudit.mail.message import Message
from mailaudit.model.suggestion import Ranking
from mailaudit.server.bridge.progress import ProgressCount


class Suggests(Protocol):
    @property
    def ready(self) -> bool: ...

    @property
    def answers(self) -> bool:
        """Whether there is a model to ask, if only an early one."""

    def refresh(self) -> None: ...

    def catch_up(self) -> None:
        """Returns once the model has learnt all that is in the store."""

    def expect_moves(self, since: float) -> None: ...

    def settle(self) -> None:
        """Waits, not for long, until the moves that were announced have been seen."""

    def suggest(self, messages: Sequence[Message], count: int) -> list[Ranking]: ...


class Counted(NamedTuple):
    worklist: Worklist | None
    is_behind: bool
    problem: str


class WorklistKeeper(Protocol):
    def look(self) -> Counted:
        """Returns at once."""


class Daemon(Protocol):
    state: Path
    file: Path | None  # the configuration, if the page may change it
    is_demo: bool
    settings_problem: str

    def follow_settings(self) -> None: ...

    def take_up_afresh(self, name: str) -> None: ...


@dataclass(frozen=True)
class AccountHandle:
    work: Workspace
    model: Suggests
    worklist: WorklistKeeper
    sync_now: Callable[[], None]
    sync_soon: Callable[[], None]
    audit_soon: Callable[[], None]
    reading: ProgressCount
    progress: ProgressCount = field(default_factory=ProgressCount)

    @property
    def counted(self) -> Workspace:
        return replace(self.work, progress=self.progress)
