"""How far a sync, or the moves that a client has asked for, have got."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from mailaudit.progress import Advance

# Before this the pace says little.
PACE_AFTER_SECONDS = 2


class ProgressCount:
    """It takes the place of a progress bar. An account's jobs take turns, so one is enough."""

    def __init__(self) -> None:
        self.done = self.total = 0
        self.task = self.folder = ""
        self._began = self._advanced = 0.0

    @contextmanager
    def __call__(self, description: str, total: int | None) -> Iterator[Advance]:
        def advance(steps: int, folder: str = "") -> None:
            self.done, self.folder, self._advanced = self.done + steps, folder or self.folder, time.monotonic()

        self.task, self.folder, self.done, self.total = description, "", 0, total or 0
        self._began = self._advanced = time.monotonic()
        try:
            yield advance
        finally:
            self.task, self.done, self.total = "", 0, 0

    @property
    def seconds_left(self) -> int | None:
        done, total, taken = self.done, self.total, self._advanced - self._began
        return round(taken * max(0, total - done) / done) if done and taken >= PACE_AFTER_SECONDS else None
