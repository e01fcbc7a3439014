"""Opening, migrating and writing the SQLite file."""

import json
import logging
import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from mailaudit.errors import StateError
from mailaudit.progress import Progress, no_progress
from mailaudit.store.backup import back_up
from mailaudit.store.upgrade.migrations import CONVERSIONS, MIGRATIONS

log = logging.getLogger(__name__)

FILE_NAME = "mailaudit.db"
CACHES = "mailaudit-cache"
BUSY_SECONDS = 60
DAMAGED = (
    "The database {path} is damaged, and has been left as it is. Your mail is not affected. Restore the file from a "
    "backup, or salvage it with `sqlite3 FILE .recover`, or move it away to start afresh without your earlier answers."
)
# Nothing that the user could do to the file would mend these.
_OUR_FAULTS = (sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_MISUSE, sqlite3.SQLITE_RANGE, sqlite3.SQLITE_MISMATCH)


class Database:
    """A connection, for one thread."""

    def __init__(self, directory: Path, connection: sqlite3.Connection) -> None:
        self.directory = directory
        self.execute = connection.execute
        self.executemany = connection.executemany
        self.connection = connection
        self._rollbacks = 0

    def generation(self) -> tuple[int, int]:
        """Changes whenever rows may have, other than by this connection's own statements."""
        return self.value("PRAGMA data_version"), self._rollbacks

    def column(self, query: str, *arguments: Any) -> list[Any]:
        return [row[0] for row in self.execute(query, arguments)]

    def value(self, query: str, *arguments: Any) -> Any:
        return next(iter(self.column(query, *arguments)), None)

    def commit_lazily(self) -> None:
        """For work that would be done again: a power cut may undo this connection's last commits, but tears none."""
        self.execute("PRAGMA synchronous = NORMAL")
        # Each batch of new mail touches pages all over the indexes.
        self.execute("PRAGMA cache_size = -32000")
        self.execute("PRAGMA wal_autocheckpoint = 10000")
        self.execute("PRAGMA journal_size_limit = 4000000")

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[None]:
        """All or nothing; one inside another joins it. Without write, a consistent view."""
        if self.connection.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE" if write else "BEGIN")
        try:
            with self.connection:
                yield
        except BaseException:
            self._rollbacks += 1
            raise


def as_list(numbers: Iterable[int]) -> str:
    """An argument for `IN (SELECT value FROM json_each(?))`, which has no limit on length."""
    return json.dumps([int(number) for number in numbers])


@contextmanager
def open_database(directory: Path, progress: Progress = no_progress) -> Iterator[Database]:
    path = directory / FILE_NAME
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            # Caches name messages by the numbers of a database that is gone.
            shutil.rmtree(directory / CACHES, ignore_errors=True)
            directory.chmod(0o700)
            path.touch(0o600)
    except OSError as error:
        raise StateError(f"Cannot keep state in {directory}: {error.strerror}. Choose another --state.") from None
    if not path.stat().st_size and (directory / CACHES).exists():
        raise StateError(DAMAGED.format(path=path))
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None)) as connection:
            connection.execute("PRAGMA secure_delete = ON")
            _migrate(connection, path, progress)
            connection.execute("PRAGMA foreign_keys = ON")
            yield Database(directory, connection)
    except sqlite3.DatabaseError as error:
        if _code(error) in _OUR_FAULTS:
            raise
        raise StateError(explain(error, path)) from error


def _migrate(connection: sqlite3.Connection, path: Path, progress: Progress) -> None:
    def version() -> int:
        return connection.execute("PRAGMA user_version").fetchone()[0]

    if version() == len(MIGRATIONS):
        return
    with FileLock(path.with_suffix(".lock")):
        found = version()
        if found > len(MIGRATIONS):
            raise StateError(f"{path} was written by a newer mailaudit (format {found}). Upgrade mailaudit.")
        if 0 < found < len(MIGRATIONS):
            backup = back_up(connection, path, found, progress)
            log.info("Upgrading the state. The old one stays for 30 days in %s.", backup)
        connection.execute("PRAGMA journal_mode = WAL")
        with (progress if found else no_progress)("Upgrading the state", len(MIGRATIONS) - found) as advance:
            for number, script in enumerate(MIGRATIONS[found:], found + 1):
                connection.executescript(f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {number}")
                for convert in CONVERSIONS.get(number, ()):
                    convert(connection)
                connection.commit()
                advance(1)


def _code(error: sqlite3.DatabaseError) -> int:
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_MISUSE) & 0xFF


def explain(error: sqlite3.DatabaseError, path: Path) -> str:
    code = _code(error)
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return DAMAGED.format(path=path)
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        return f"Cannot write {path}: {error}. Free some space on that disk and run again; nothing is lost."
    if code == sqlite3.SQLITE_BUSY:
        return f"Another program has kept {path} locked for {BUSY_SECONDS} seconds. Close it and run again."
    return f"Cannot use {path}: {error}. Check that you own the state directory, or choose another --state."
