"""What is left of mail once its rows are deleted: in other rows, in caches and backups, and in SQLite's old pages."""

import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from mailaudit.errors import StateError
from mailaudit.store.backup import remove_backups
from mailaudit.store.database import BUSY_SECONDS, FILE_NAME, Database

READER_SECONDS = 10


class Traces:
    def __init__(self, database: Database, account: int, caches: Path, live_lock: Callable[[], FileLock]) -> None:
        self._db, self._account, self._caches, self._live_lock = database, account, caches, live_lock

    def remove_copies(self) -> None:
        """The account's caches, and any backup of the database."""
        try:
            remove_backups(self._db.directory)
            with self._live_lock():
                if self._caches.exists():
                    shutil.rmtree(self._caches)
        except PermissionError as error:
            raise StateError(
                f"Cannot erase {error.filename}: {error.strerror}. Close the program that has it open, and run again."
            ) from None

    def overwrite(self) -> None:
        """Writes the database anew and empties its log, so that neither holds a deleted row."""
        self._db.execute("VACUUM")
        if not self.empty_the_log():
            raise StateError(
                f"Another program is reading {self._db.directory / FILE_NAME}, so mail that is to be forgotten is "
                "still in its old pages. Close that program, and run again."
            )

    def empty_the_log(self) -> bool:
        """Returns whether it could: a reader holds on to the pages that it began with."""
        self._db.execute(f"PRAGMA busy_timeout = {READER_SECONDS * 1000}")
        try:
            return not self._db.value("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            self._db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
