"""What systemd does for the daemon, where there is none: restarts that slow down, and a log of bounded size."""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import closing
from logging.handlers import RotatingFileHandler
from pathlib import Path

from mailaudit.errors import UsageError
from mailaudit.server.daemon.stopping import LOOK_SECONDS, stop_on_signals, stops_within
from mailaudit.store.daemon_lock import LOG_NAME, sole_supervisor, stop_is_asked

LOG_BYTES = 1_000_000
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 30, 900


def supervise(arguments: list[str], state: Path) -> int:
    """Runs Python with these arguments until it is stopped or wrongly configured. Returns its last exit status."""
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    stop, pause = stop_on_signals(), FIRST_PAUSE_SECONDS
    with sole_supervisor(state), closing(_log_file(state)) as file:
        log = logging.Logger("daemon")
        log.addHandler(file)
        while True:
            started = time.monotonic()
            status = _run_once(arguments, state, stop, log)
            if status in (0, UsageError.exit_code) or stop.is_set():
                return status
            if time.monotonic() - started > LONGEST_PAUSE_SECONDS:
                pause = FIRST_PAUSE_SECONDS
            log.error("The daemon ended with status %d. It starts again in %g seconds.", status, pause)
            if stops_within(pause, stop, state):
                return 0
            pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


def _log_file(state: Path) -> logging.Handler:
    file = RotatingFileHandler(state / LOG_NAME, maxBytes=LOG_BYTES, backupCount=1, encoding="utf-8")
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    return file


def _run_once(arguments: list[str], state: Path, stop: threading.Event, log: logging.Logger) -> int:
    def copy(lines: Iterable[str]) -> None:
        for line in lines:
            log.info("%s", line.rstrip())

    python, flags = sys.executable, 0
    if sys.platform == "win32":
        # A console without a window, which its children inherit. Those of pythonw would each open one.
        python, flags = str(Path(python).with_name("python.exe")), subprocess.CREATE_NO_WINDOW
    daemon = subprocess.Popen(
        [python, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        creationflags=flags,
    )
    copier = threading.Thread(target=copy, args=(daemon.stdout,), daemon=True)
    copier.start()
    while daemon.poll() is None and not stops_within(LOOK_SECONDS, stop, state):
        pass
    # The daemon sees a request to stop by itself, but a signal has come to us alone.
    if not stop_is_asked(state):
        daemon.terminate()
    status = daemon.wait()
    # Something that it started, like gpg's agent, may keep the pipe open.
    copier.join(2)
    return status
