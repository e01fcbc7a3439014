"""What is left of mail once its rows are deleted: in other rows, in caches and backups, and in SQLite's old pages."""

import shutil
from collections.abc import Callable, Collection
from pathlib import Path

from filelock import FileLock

from mailaudit.errors import StateError
from mailaudit.store import words
from mailaudit.store.backup import remove_backups
from mailaudit.store.database import BUSY_SECONDS, FILE_NAME, Database, as_list
from mailaudit.store.texts import delete_mail

READER_SECONDS = 10
_BUSY = (
    "Another program is reading {path}, so mail that is to be forgotten is still in its old pages. "
    "Close that program, and run again."
)
_LISTED = "(SELECT value FROM json_each(?))"


class Traces:
    def __init__(self, database: Database, account: int, caches: Path, live_lock: Callable[[], FileLock]) -> None:
        self._db, self._account, self._caches, self._live_lock = database, account, caches, live_lock

    def forget(self, messages: Collection[int], folders: Collection[int]) -> None:
        """Deletes these messages, and every row that quotes them or a sender in these folders. Events hold only ids."""
        database, messages_listed, folders_listed = self._db, as_list(messages), as_list(folders)
        for table in ("announcements", "referrals"):
            database.execute(
                f"DELETE FROM {table} WHERE account = ? "
                f"AND message_id IN (SELECT message_id FROM messages WHERE id IN {_LISTED})",
                (self._account, messages_listed),
            )
        database.execute(
            f"DELETE FROM referrals WHERE account = ? AND target IN (SELECT path FROM folders WHERE id IN {_LISTED})",
            (self._account, folders_listed),
        )
        database.execute(f"DELETE FROM keeps WHERE kind = 'sender' AND folder IN {_LISTED}", (folders_listed,))
        database.execute(
            f"DELETE FROM events WHERE json_extract(detail, '$.keep') = 'sender' AND target IN {_LISTED}",
            (folders_listed,),
        )
        database.execute(
            f"DELETE FROM plan_groups WHERE json_extract(facts, '$.target') IN {_LISTED}", (folders_listed,)
        )
        database.execute(f"DELETE FROM rules WHERE effect != 'close' AND folder IN {_LISTED}", (folders_listed,))
        database.execute(f"DELETE FROM questions WHERE target IN {_LISTED}", (folders_listed,))
        # The name and the reason of a proposed folder quote its mail.
        database.execute(
            "DELETE FROM plan_groups WHERE json_extract(facts, '$.why') != '' "
            f"AND (plan, number) IN (SELECT plan, number FROM plan_entries WHERE message IN {_LISTED})",
            (messages_listed,),
        )
        delete_mail(database, f"id IN {_LISTED}", messages_listed)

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
        self.rewrite()
        if obstacle := self.empty_the_log():
            raise StateError(obstacle)

    def rewrite(self) -> None:
        """SQLite zeroes a row that it deletes, but not the copies that it left when it rearranged a page."""
        words.purge(self._db.connection)
        self._db.execute("VACUUM")

    def empty_the_log(self) -> str:
        """Returns why it could not, if so: a reader holds on to the pages that it began with."""
        self._db.execute(f"PRAGMA busy_timeout = {READER_SECONDS * 1000}")
        try:
            is_busy = self._db.value("PRAGMA wal_checkpoint(TRUNCATE)")
        finally:
            self._db.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
        return _BUSY.format(path=self._db.directory / FILE_NAME) if is_busy else ""
