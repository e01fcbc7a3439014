"""How the daemon and its supervisor learn that they are to end."""

import signal
import threading
import time
from pathlib import Path

from mailaudit.store.daemon_lock import stop_is_asked

# On Windows, Ctrl+C does not break into a wait either.
LOOK_SECONDS = 0.5


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in signal.Signals:
        if number.name in ("SIGTERM", "SIGINT", "SIGBREAK"):
            signal.signal(number, lambda number, frame: stop.set())
    return stop


def stops_within(seconds: float, stop: threading.Event, state: Path) -> bool:
    deadline = time.monotonic() + seconds
    while not stop.is_set() and (left := deadline - time.monotonic()) > 0:
        if stop_is_asked(state):
            stop.set()
        stop.wait(min(left, LOOK_SECONDS))
    return stop.is_set()
