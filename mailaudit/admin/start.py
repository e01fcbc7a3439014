"""Seeing to it that a daemon serves the page."""

import http.client
import logging
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock

from mailaudit.admin.config_file import edit_config, put, section, write_whole
from mailaudit.admin.served import Served, served_by_the_daemon
from mailaudit.admin.service import run as service
from mailaudit.config import BridgeSettings, load_config, path_as_name
from mailaudit.errors import MailauditError, UsageError
from mailaudit.store.daemon_lock import LOG_NAME, daemon_is_ready, daemon_is_running, stop_daemon

log = logging.getLogger(__name__)

FROZEN_SECONDS = 20
FOLLOW_SECONDS = 10
_NEW_FILE = "# mailaudit's settings. Change them here or on its page: comments are kept, and no restart is needed.\n"


def start_daemon(file: Path, state: Path, port: int | None) -> bool:
    """Returns whether one had to be started."""
    file, state = file.absolute(), state.absolute()
    state.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A double click starts two of us.
    with FileLock(state / "start.lock"):
        is_serving = daemon_is_running(state) and _is_fit(state)
        if not is_serving and not file.exists():
            write_whole(file, _NEW_FILE)
            port = port or _unless_the_default_is_free()
        if port:
            edit_config(file, lambda document: put(section(document, "bridge"), {"port": port}))
        if not is_serving:
            _launch(file, state)
        deadline = time.monotonic() + FOLLOW_SECONDS
        while (served := served_by_the_daemon(state)) and port and served.port != port and time.monotonic() < deadline:
            time.sleep(0.1)
    if served and served.file != path_as_name(file):
        log.warning("The daemon that is running goes by %s.", served.file or "no configuration file")
    return not is_serving


def unused_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _unless_the_default_is_free() -> int | None:
    """Another user of this computer may have it."""
    try:
        socket.create_server(("127.0.0.1", BridgeSettings().port)).close()
    except OSError:
        return unused_port()
    return None


def _is_fit(state: Path) -> bool:
    """One that is frozen, or of another release, is stopped."""
    deadline = time.monotonic() + service.START_SECONDS
    while daemon_is_running(state) and not daemon_is_ready(state):
        if time.monotonic() > deadline:
            raise MailauditError("A daemon is still starting, perhaps upgrading the state. Run this again later.")
        time.sleep(0.1)
    served = served_by_the_daemon(state)
    if served and _is_frozen(served):
        log.warning("The daemon has not answered for %d seconds, so it is ended and started again.", FROZEN_SECONDS)
        with suppress(ProcessLookupError):
            os.kill(served.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
    elif served and served.version == version("mailaudit"):
        return True
    if service.state(state).installed:
        service.stop_service(state)
    return False


def _is_frozen(served: Served) -> bool:
    if not served.port:
        return False
    try:
        with closing(http.client.HTTPConnection("127.0.0.1", served.port, FROZEN_SECONDS)) as bridge:
            bridge.request("GET", "/")
            bridge.getresponse()
    except (OSError, http.client.HTTPException) as error:
        return isinstance(error, TimeoutError)
    return False


def _launch(file: Path, state: Path) -> None:
    """It outlives this command and its terminal."""
    if not load_config(file).bridge.enabled:
        raise UsageError(f"The page is switched off. Remove `enabled = false` under [bridge] in {file}.")
    # A supervisor may be waiting to start its daemon again.
    stop_daemon(state)
    python, flags, nowhere = Path(sys.executable), 0, subprocess.DEVNULL
    if sys.platform == "win32":
        python = python.with_name("pythonw.exe")
        flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
    process = subprocess.Popen(
        [python, "-P", "-m", "mailaudit", "run", "--supervise", "--config", file, "--state", state],
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        cwd=state,
        start_new_session=True,
        creationflags=flags,
    )
    logged, deadline = _log_of(state), time.monotonic() + service.START_SECONDS
    while not daemon_is_ready(state):
        news = _log_of(state).removeprefix(logged)
        if process.poll() is not None or "The daemon ended" in news or time.monotonic() > deadline:
            process.terminate()
            cause = next((line.partition("mailaudit: ")[2] for line in news.splitlines() if "mailaudit: " in line), "")
            raise MailauditError(f"The daemon has not started. {cause or f'See {state / LOG_NAME}.'}")
        time.sleep(0.1)


def _log_of(state: Path) -> str:
    with suppress(OSError):
        return (state / LOG_NAME).read_text("utf-8", "replace")
    return ""
