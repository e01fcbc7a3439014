import shlex
import subprocess
from pathlib import Path
from typing import Protocol

from mailaudit.errors import MailauditError


class Manager(Protocol):
    # Where the service is written down, and where its log is, in words for the user.
    place: str
    log: str

    def is_installed(self) -> bool: ...

    def is_enabled(self) -> bool:
        """Whether it will start at the next sign-in."""

    def enable(self, config: Path, writable: list[Path]) -> None:
        """For the next sign-in. writable: what the daemon may change besides its state."""

    def disable(self) -> None:
        """A daemon that is running goes on."""

    def start(self) -> None:
        """Once it is enabled."""

    def has_failed(self) -> bool:
        """Whether the last start is known to have come to nothing."""

    def start_another_way(self) -> bool:
        """After a failure. Returns whether there was another way."""

    def stop(self) -> None: ...

    def remove(self) -> None: ...


def ask(*command: str) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=120, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return subprocess.CompletedProcess(command, 127, "", getattr(error, "strerror", None) or "no answer")


def tell(*command: str) -> None:
    if (done := ask(*command)).returncode:
        cause = done.stderr.strip().partition("\n")[0] or f"exit status {done.returncode}"
        raise MailauditError(
            f"`{shlex.join(command)}` failed ({cause}). "
            "Run `mailaudit service start` in a login session, or start `mailaudit run` in another way."
        )
