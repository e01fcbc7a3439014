"""One daemon for each state directory."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from mailaudit.errors import StateError


@contextmanager
def sole_daemon(state: Path) -> Iterator[None]:
    lock = FileLock(state / "daemon.lock")
    try:
        # Long enough for someone who is only looking to let go.
        lock.acquire(timeout=2)
    except Timeout:
        raise StateError(f"A mailaudit daemon is running on {state}. Stop it first.") from None
    try:
        yield
    finally:
        lock.release()


def daemon_is_running(state: Path) -> bool:
    if not state.exists():
        return False
    try:
        with FileLock(state / "daemon.lock").acquire(timeout=0.03, poll_interval=0.005):
            return False
    except Timeout:
        return True
