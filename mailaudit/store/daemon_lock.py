"""One daemon for each state directory, and how other processes see it and stop it."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from mailaudit.errors import StateError

LOG_NAME = "daemon.log"
STOP_SECONDS = 60
_DAEMON, _READY, _SUPERVISOR = "daemon.lock", "daemon-ready.lock", "supervisor.lock"
# A file, since Windows has no signal that a process without a window could answer.
_STOP = "daemon.stop"


def sole_daemon(state: Path) -> AbstractContextManager[None]:
    return _alone(state / _DAEMON)


def sole_supervisor(state: Path) -> AbstractContextManager[None]:
    return _alone(state / _SUPERVISOR)


def ready_daemon(state: Path) -> AbstractContextManager[None]:
    """Held once the daemon has got through its start."""
    return _alone(state / _READY)


def daemon_is_running(state: Path) -> bool:
    return _is_locked(state / _DAEMON)


def daemon_is_ready(state: Path) -> bool:
    return _is_locked(state / _READY)


def stop_is_asked(state: Path) -> bool:
    return (state / _STOP).exists()


def stop_daemon(state: Path) -> None:
    """Returns once the daemon and its supervisor have ended."""
    deadline = time.monotonic() + STOP_SECONDS
    while _is_locked(state / _SUPERVISOR) or daemon_is_running(state):
        if time.monotonic() > deadline:
            _withdraw_stop(state)
            raise StateError(f"The daemon on {state} has not stopped in {STOP_SECONDS} seconds. End its process.")
        # Again and again, because a daemon that is just starting takes it for an old one.
        with suppress(PermissionError):
            (state / _STOP).touch()
        time.sleep(0.1)
    _withdraw_stop(state)


def _withdraw_stop(state: Path) -> None:
    # Windows refuses while another process has the file open.
    with suppress(FileNotFoundError, PermissionError):
        (state / _STOP).unlink()


@contextmanager
def _alone(path: Path) -> Iterator[None]:
    lock = FileLock(path)
    try:
        # Long enough for someone who is only looking to let go.
        lock.acquire(timeout=2)
    except Timeout:
        raise StateError(
            f"A mailaudit daemon is running on {path.parent}. Stop it first, with `mailaudit service stop`."
        ) from None
    try:
        _withdraw_stop(path.parent)
        yield
    finally:
        lock.release()


def _is_locked(path: Path) -> bool:
    if not path.parent.exists():
        return False
    try:
        with FileLock(path).acquire(timeout=0.03, poll_interval=0.005):
            return False
    except Timeout:
        return True
