"""What the bridge needs from the daemon, for each account."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from mailaudit.bridge.shown import Shown
from mailaudit.domain import Envelope, Suggestion
from mailaudit.jobs.workspace import Workspace


class Suggests(Protocol):
    @property
    def ready(self) -> bool: ...

    def refresh(self) -> None: ...

    def suggest(self, raws: list[bytes], count: int) -> list[list[Suggestion]]: ...

    def sort_inbox(self) -> list[tuple[Envelope, str, Suggestion]]:
        """Each message with its folder, and the best other one."""


@dataclass(frozen=True)
class AccountHandle:
    work: Workspace
    model: Suggests
    sync_soon: Callable[[], None]
    audit_soon: Callable[[], None]
    shown: Shown = field(default_factory=Shown)
