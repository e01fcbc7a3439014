"""How far the moves that a client has asked for have got."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager


class ProgressCount:
    """It takes the place of a progress bar. An account's jobs take turns, so one is enough."""

    def __init__(self) -> None:
        self.done = self.total = 0

    @contextmanager
    def __call__(self, description: str, total: int | None) -> Iterator[Callable[[int], None]]:
        def advance(steps: int) -> None:
            self.done += steps

        self.done, self.total = 0, total or 0
        try:
            yield advance
        finally:
            self.done = self.total = 0
