"""Where the running daemon serves its page. A link must not go to whoever else has the port."""

import json
import os
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from pathlib import Path

from mailaudit.admin.config_file import write_whole
from mailaudit.store.daemon_lock import daemon_is_ready

_NAME = "daemon.json"


@dataclass(frozen=True)
class Served:
    port: int | None  # None if the bridge is off, or the port is taken
    problem: str = ""
    file: str = ""  # its configuration
    pid: int = field(default_factory=os.getpid)
    version: str = field(default_factory=lambda: version("mailaudit"))


def note_served(state: Path, served: Served) -> None:
    write_whole(state / _NAME, json.dumps(asdict(served)))


def forget_served(state: Path) -> None:
    (state / _NAME).unlink(missing_ok=True)


def served_by_the_daemon(state: Path) -> Served | None:
    """None if none is at work, or one of an older release."""
    try:
        return Served(**json.loads((state / _NAME).read_bytes())) if daemon_is_ready(state) else None
    except (OSError, ValueError, TypeError):
        return None
