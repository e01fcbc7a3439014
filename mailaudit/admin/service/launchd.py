"""macOS: a launchd agent."""

import os
import plistlib
import re
import sys
import time
from pathlib import Path

from mailaudit.admin.bundled import bundled
from mailaudit.admin.service.base import ask, tell
from mailaudit.store.daemon_lock import LOG_NAME

# launchd kills a job 20 seconds after it has asked it to end.
UNLOAD_SECONDS = 25


class Launchd:
    def __init__(self, state: Path) -> None:
        self._state, self._file = state, Path.home() / "Library/LaunchAgents/mailaudit.plist"
        self._domain = f"gui/{os.getuid()}"
        self._job = f"{self._domain}/mailaudit"
        self.place, self.log = str(self._file), str(state / LOG_NAME)

    def is_installed(self) -> bool:
        return self._file.exists()

    def is_enabled(self) -> bool:
        return not re.search(r'"mailaudit" => (true|disabled)', ask("launchctl", "print-disabled", self._domain).stdout)

    def enable(self, config: Path, writable: list[Path]) -> None:
        command = [sys.executable, "-P", "-m", "mailaudit", "run", "--supervise", "--config", str(config)]
        self._file.parent.mkdir(parents=True, exist_ok=True)
        self._file.write_bytes(launchd_file([*command, "--state", str(self._state)], self._state))
        tell("launchctl", "enable", self._job)

    def disable(self) -> None:
        tell("launchctl", "disable", self._job)

    def start(self) -> None:
        tell("launchctl", "bootstrap", self._domain, str(self._file))

    def has_failed(self) -> bool:
        return bool(re.search(r"last exit code = [1-9]", ask("launchctl", "print", self._job).stdout))

    def start_another_way(self) -> bool:
        return False

    def stop(self) -> None:
        ask("launchctl", "bootout", self._job)
        # That may return while the job is still loaded, and bootstrap refuses a loaded job.
        deadline = time.monotonic() + UNLOAD_SECONDS
        while not ask("launchctl", "print", self._job).returncode and time.monotonic() < deadline:
            time.sleep(0.1)

    def remove(self) -> None:
        self._file.unlink()


def launchd_file(command: list[str], state: Path) -> bytes:
    service = plistlib.loads(bundled("deploy/mailaudit.plist").read_bytes())
    return plistlib.dumps(service | {"ProgramArguments": command, "WorkingDirectory": str(state)})
