"""The daemon as the user's service."""

import sys
import time
from dataclasses import dataclass
from pathlib import Path

from mailaudit.admin.service.base import Manager
from mailaudit.admin.service.launchd import Launchd
from mailaudit.admin.service.systemd import Systemd
from mailaudit.config import default_state_dir, load_config
from mailaudit.errors import MailauditError
from mailaudit.store.daemon_lock import daemon_is_ready, daemon_is_running, stop_daemon

# The first start after an installation compiles the libraries, perhaps under a virus scanner's eyes.
START_SECONDS = 120


@dataclass(frozen=True)
class ServiceState:
    installed: bool  # it will start at sign-in
    running: bool  # a daemon is at work on the state directory, whoever started it
    detail: str


def state(directory: Path | None = None) -> ServiceState:
    """Changes nothing. Unless all is well, the detail ends with the remedy."""
    directory = (directory or default_state_dir()).absolute()
    manager, running = _manager(directory), daemon_is_running(directory)
    present = manager.is_installed()
    if not present or not manager.is_enabled():
        service = "The service is switched off" if present else "No service is installed"
        daemon = "so the running daemon will not start at sign-in" if running else "and no daemon is running"
        return ServiceState(False, running, f"{service}, {daemon}. Run `mailaudit service start`.")
    if running:
        return ServiceState(True, True, f"The service is running, and starts at sign-in ({manager.place}).")
    return ServiceState(
        True,
        False,
        f"The service is installed, but no daemon is running on {directory}. "
        f"See {manager.log} for the cause, and run `mailaudit service start`.",
    )


def install_service(config: Path, directory: Path) -> str:
    """Installs the service, or renews it, and waits until a new daemon is at work. Returns where it is installed."""
    config, directory = config.absolute(), directory.absolute()
    writable = _written_to(config)
    directory.mkdir(mode=0o700, parents=True, exist_ok=True)
    stop_service(directory)
    manager = _manager(directory)
    manager.enable(config, writable)
    manager.start()
    while not _comes_up(manager, directory):
        if not manager.start_another_way():
            raise MailauditError(
                f"The service is installed ({manager.place}), but its daemon has not started. "
                f"See {manager.log} for the cause, and then run `mailaudit service start`."
            )
    return manager.place


def start_at_sign_in(config: Path, directory: Path, wanted: bool) -> None:
    """For the daemon itself, which goes on as it is."""
    manager = _manager(directory.absolute())
    if wanted:
        manager.enable(config.absolute(), _written_to(config))
    elif manager.is_installed():
        manager.disable()


def stop_service(directory: Path) -> bool:
    """Also a daemon that was started by hand. Returns whether one was running."""
    running = daemon_is_running(directory)
    _manager(directory).stop()
    stop_daemon(directory)
    return running


def remove_service(directory: Path) -> bool:
    """Returns whether there was one."""
    stop_service(directory)
    manager = _manager(directory)
    if installed := manager.is_installed():
        manager.remove()
    return installed


def _manager(directory: Path) -> Manager:
    if sys.platform == "win32":
        from mailaudit.admin.service.windows import RunKey  # noqa: PLC0415 (only on Windows)

        return RunKey(directory)
    return Launchd(directory) if sys.platform == "darwin" else Systemd(directory)


def _written_to(config: Path) -> list[Path]:
    accounts, directory = load_config(config).accounts.values(), config.resolve().parent
    # For the settings on the page, but not at the price of the whole home directory.
    settings = [] if Path.home().resolve().is_relative_to(directory) else [directory]
    return settings + [account.mailbox for account in accounts if account.mailbox and account.takes_changes]


def _comes_up(manager: Manager, directory: Path) -> bool:
    deadline = time.monotonic() + START_SECONDS
    while not daemon_is_ready(directory):
        if time.monotonic() > deadline or manager.has_failed():
            return False
        time.sleep(0.2)
    return True
