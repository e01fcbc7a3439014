"""What the bridge needs from the daemon, for each account."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from mailaudit.jobs.workspace import Workspace
from mailaudit.report.rows import Row


class Suggests(Protocol):
    @property
    def ready(self) -> bool: ...

    def refresh(self) -> None: ...

    def suggest(self, raw: bytes, count: int) -> list[Row]: ...

    def sort_inbox(self) -> list[Row]: ...


@dataclass(frozen=True)
class AccountHandle:
    work: Workspace
    model: Suggests
    sync_soon: Callable[[], None]
    audit_soon: Callable[[], None]
