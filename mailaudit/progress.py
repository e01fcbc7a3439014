"""How a job tells of its progress."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Protocol

READING_MAIL = "Reading mail"


class Advance(Protocol):
    def __call__(self, steps: int, folder: str = "", /) -> None:
        """folder: where the work is now."""


# progress("Reading mail", total) opens a task, and yields a function that advances it.
Progress = Callable[[str, int | None], AbstractContextManager[Advance]]


@contextmanager
def no_progress(description: str, total: int | None) -> Iterator[Advance]:
    yield lambda steps, folder="": None
