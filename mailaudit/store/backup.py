"""The copy of the database that is made before a migration."""

import math
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from mailaudit.progress import Progress

KEPT_SECONDS = 30 * 86400
_PAGES_A_STEP = 256


def back_up(connection: sqlite3.Connection, path: Path, version: int, progress: Progress) -> Path:
    """It gets its name only once it is whole."""
    backup, draft = (path.with_name(f"{path.name}.{middle}.backup") for middle in (f"format-{version}", "unfinished"))
    draft.unlink(missing_ok=True)
    draft.touch(0o600)
    steps = math.ceil(connection.execute("PRAGMA page_count").fetchone()[0] / _PAGES_A_STEP)
    try:
        with closing(sqlite3.connect(draft)) as copy, progress("Backing up the state", steps) as advance:
            copy.execute("PRAGMA journal_mode = OFF")  # a kill would leave the journal behind
            # Within one view, or each write by another process would start the copy again.
            connection.execute("BEGIN")
            with connection:
                connection.execute("SELECT count(*) FROM sqlite_schema").fetchall()
                connection.backup(copy, pages=_PAGES_A_STEP, progress=lambda *counts: advance(1))
        return draft.replace(backup)
    finally:
        draft.unlink(missing_ok=True)


def remove_backups(directory: Path, *, only_old: bool = False) -> None:
    """They hold mail, so they must not outlast what the user has had erased."""
    for backup in directory.glob("*.db.*.backup"):
        if not only_old:
            backup.unlink(missing_ok=True)
        elif time.time() - backup.stat().st_mtime > KEPT_SECONDS:
            # Windows refuses one that is open. The next sync tries again.
            with suppress(PermissionError):
                backup.unlink(missing_ok=True)
