"""Where deleted mail lies in the trash or junk. To everything but its way back, such mail is in no folder."""

from collections.abc import Iterable
from typing import NamedTuple

from mailaudit.folders.folder import Key
from mailaudit.store.database import Database, as_list
from mailaudit.store.folders import OWN_FOLDERS

_FOLLOWED = "(SELECT id FROM folders WHERE account = ? AND NOT is_trash)"


class Deletion(NamedTuple):
    message: int
    home: int
    trash: int
    key: Key


class Trashed:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def add(self, folder: int, key: Key, message: int) -> None:
        self._db.execute("INSERT OR REPLACE INTO trashed VALUES (?, ?, ?)", (folder, key, message))

    def drop(self, folder: int, keys: Iterable[Key]) -> None:
        self._db.executemany("DELETE FROM trashed WHERE folder = ? AND key = ?", [(folder, key) for key in keys])

    def keys(self, folder: int) -> set[Key]:
        return set(self._db.column("SELECT key FROM trashed WHERE folder = ?", folder))

    def messages_in(self, folder: int) -> list[int]:
        return self._db.column("SELECT DISTINCT message FROM trashed WHERE folder = ?", folder)

    def places(self, message: int) -> list[tuple[int, Key]]:
        """(folder, key) pairs."""
        return self._db.execute(
            "SELECT folder, key FROM trashed WHERE message = ? ORDER BY 1, 2", (message,)
        ).fetchall()

    def count_missing(self) -> int:
        """How many messages have left a folder, and have been seen neither in another nor in the trash."""
        query = f"SELECT count(*) FROM departures WHERE folder IN {_FOLLOWED} AND message NOT IN "
        return self._db.value(f"{query} (SELECT message FROM trashed)", self._account)

    def left(self, message: int) -> list[int]:
        """The folders that it was deleted from."""
        query = f"SELECT folder FROM departures WHERE message = ? AND folder IN {_FOLLOWED} ORDER BY at DESC, folder"
        return self._db.column(query, message, self._account)

    def deletions(self, messages: Iterable[int], folders: Iterable[int], since: float) -> list[Deletion]:
        """Of what is now only in the trash: these messages, the mail of these folders, and all since that time."""
        query = (
            "SELECT message, departures.folder, trashed.folder, key FROM departures JOIN trashed USING (message) "
            f"WHERE departures.folder IN {_FOLLOWED} AND event IS NOT NULL "
            "AND (message IN (SELECT value FROM json_each(?)) OR departures.folder IN (SELECT value FROM json_each(?)) "
            "OR at > ?) AND NOT EXISTS (SELECT 1 FROM locations WHERE locations.message = trashed.message) "
            "ORDER BY 1, 2, 3, 4"
        )
        found = self._db.execute(query, (self._account, as_list(messages), as_list(folders), since))
        return list(map(Deletion._make, found))

    def complete_removals(self) -> list[int]:
        """Gives a target to those whose mail has shown in the trash only after it had left. Returns the events."""
        return self._db.column(
            "UPDATE events SET target = found.folder FROM (SELECT event, trashed.folder FROM departures JOIN trashed "
            f"USING (message) WHERE departures.folder IN {OWN_FOLDERS} AND departures.folder != trashed.folder) "
            "AS found WHERE events.id = found.event AND kind = 'removed' AND target IS NULL RETURNING id",
            self._account,
        )

    def is_back(self, message: int, folders: Iterable[int]) -> None:
        """It has been moved out of the trash, which undoes its removal from any of these folders.

        Its deletion must not be taken for half of a later move.
        """
        removal = "SELECT event FROM departures WHERE message = ? AND folder IN (SELECT value FROM json_each(?))"
        self._db.execute(f"UPDATE events SET state = 'undone' WHERE id IN ({removal})", (message, as_list(folders)))
        self._db.execute("DELETE FROM departures WHERE message = ? AND event IS NOT NULL", (message,))

    def forget_departures(self, folder: int) -> None:
        """From a trash folder that is gone, of mail that has left another folder before."""
        query = f"SELECT message FROM departures WHERE folder IN {_FOLLOWED}"
        self._db.execute(f"DELETE FROM departures WHERE folder = ? AND message IN ({query})", (folder, self._account))
