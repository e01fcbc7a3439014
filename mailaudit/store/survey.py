"""A look at the state that neither creates nor upgrades it."""

import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from zstandard import ZstdDecompressor, ZstdError

from mailaudit.errors import StateError
from mailaudit.store.database import BUSY_SECONDS, CACHES, DAMAGED, FILE_NAME, Database, explain
from mailaudit.store.matching import StoredAccount
from mailaudit.store.mirror import Mirror
from mailaudit.store.record import R, Records, StoredRecord
from mailaudit.store.register import Register
from mailaudit.store.upgrade.migrations import MIGRATIONS


@dataclass(frozen=True)
class SurveyedAccount:
    messages: int
    records: dict[type[StoredRecord], StoredRecord]
    damaged_records: int
    caches: Path

    def get(self, kind: type[R]) -> R:
        return record if isinstance(record := self.records.get(kind), kind) else kind()


@dataclass(frozen=True)
class Survey:
    """Of an older format, only the format and size are known."""

    format: int
    size: int
    accounts: dict[StoredAccount, SurveyedAccount] = field(default_factory=dict)
    pairings: int = 0

    @property
    def is_current(self) -> bool:
        return self.format == len(MIGRATIONS)


def survey(directory: Path) -> Survey | None:
    """None if there is no state yet."""
    path = directory.absolute() / FILE_NAME
    if not path.exists():
        return None
    if not path.stat().st_size and (directory / CACHES).exists():
        raise StateError(DAMAGED.format(path=path))
    # A writer would put a log that is there into the database; a reader would leave a new one behind.
    mode = "ro" if path.with_name(f"{FILE_NAME}-wal").exists() else "rw"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode={mode}", BUSY_SECONDS, uri=True)) as connection:
            database = Database(directory, connection)
            database.execute("PRAGMA query_only = ON")
            if (found := database.value("PRAGMA user_version")) > len(MIGRATIONS):
                raise StateError(f"{path} was written by a newer mailaudit (format {found}). Upgrade mailaudit.")
            if database.value("PRAGMA quick_check(1)") != "ok":
                raise StateError(DAMAGED.format(path=path))
            size = database.value("PRAGMA page_count") * database.value("PRAGMA page_size")
            if found < len(MIGRATIONS):
                return Survey(found, size)
            if not _texts_are_whole(database):
                raise StateError(DAMAGED.format(path=path))
            pairings = database.value("SELECT count(*) FROM tokens WHERE expires IS NULL")
            return Survey(found, size, _accounts(database), pairings)
    except sqlite3.DatabaseError as error:
        raise StateError(explain(error, path)) from error


def _texts_are_whole(database: Database) -> bool:
    """SQLite's check does not read long values, which fill most pages. Their own checksums cover them."""
    decompress = ZstdDecompressor().decompress
    try:
        for (block,) in database.execute("SELECT zstd FROM text_blocks"):
            decompress(block)
    except ZstdError:
        return False
    return True


def _accounts(database: Database) -> dict[StoredAccount, SurveyedAccount]:
    accounts = {}
    for account in Register(database).accounts():
        records, damaged = Records(database, account.id).read_all()
        accounts[account] = SurveyedAccount(
            Mirror(database, account.id).message_count(),
            records,
            len(damaged),
            database.directory / CACHES / str(account.id),
        )
    return accounts
