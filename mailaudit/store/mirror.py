"""One account's folders, and which message is where."""

from collections.abc import Iterable
from dataclasses import dataclass

from mailaudit.domain import Folder, Key
from mailaudit.store.database import Database, as_list

# Long enough for mail to come back from the trash, or a server from a bad week.
KEEP_DEPARTED_SECONDS = 30 * 86400

OWN_FOLDERS = "(SELECT id FROM folders WHERE account = ?)"


@dataclass(frozen=True)
class StoredFolder:
    id: int
    folder: Folder
    uidvalidity: int
    token: str


class Mirror:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def folders(self) -> list[StoredFolder]:
        rows = self._db.execute(
            "SELECT id, name, path, special_use, uidvalidity, token FROM folders "
            "WHERE account = ? AND present ORDER BY path",
            (self._account,),
        )
        return [StoredFolder(id_, Folder(name, path, use), *rest) for id_, name, path, use, *rest in rows]

    def set_folders(self, folders: list[Folder], now: float) -> None:
        """Make these the account's folders. The mail of any other departs."""
        with self._db.transaction():
            before = {stored.folder.name: stored for stored in self.folders()}
            for folder in folders:
                stored = before.pop(folder.name, None)
                if stored is None or stored.folder != folder:
                    self._put_folder(folder, stored.id if stored else self._former_id(folder))
            for stored in before.values():
                self.unlink(stored.id, self.keys(stored.id), now)
                self._db.execute("UPDATE folders SET present = 0, token = '' WHERE id = ?", (stored.id,))

    def _former_id(self, folder: Folder) -> int | None:
        """A folder that was only away for a while comes back as itself."""
        query = "SELECT max(id) FROM folders WHERE account = ? AND name = ? AND successor IS NULL"
        return self._db.value(query, self._account, folder.name)

    def _put_folder(self, folder: Folder, id_: int | None) -> None:
        self._db.execute(
            "INSERT INTO folders (id, account, name, path, special_use) VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (id) DO UPDATE SET path = excluded.path, special_use = excluded.special_use, present = 1",
            (id_, self._account, folder.name, folder.path, folder.special_use),
        )

    def mark(self, folder: int, uidvalidity: int, token: str) -> None:
        self._db.execute("UPDATE folders SET uidvalidity = ?, token = ? WHERE id = ?", (uidvalidity, token, folder))

    def keys(self, folder: int) -> set[Key]:
        return set(self._db.column("SELECT key FROM locations WHERE folder = ?", folder))

    def holds(self, folder: int, key: Key, hint: bytes) -> bool:
        query = "SELECT 1 FROM locations JOIN hints USING (message) WHERE folder = ? AND key = ? AND hint = ?"
        return bool(self._db.value(query, folder, key, hint))

    def link(self, folder: int, key: Key, message: int) -> None:
        self._db.execute("INSERT OR REPLACE INTO locations VALUES (?, ?, ?)", (folder, key, message))

    def unlink(self, folder: int, keys: Iterable[Key], now: float) -> None:
        places = [(folder, key) for key in keys]
        self._db.executemany(
            "INSERT OR REPLACE INTO departures SELECT message, folder, ? FROM locations WHERE folder = ? AND key = ?",
            [(now, *place) for place in places],
        )
        self._db.executemany("DELETE FROM locations WHERE folder = ? AND key = ?", places)

    def placements(self) -> list[tuple[int, int]]:
        """Every (message, folder) pair, by message."""
        query = f"SELECT DISTINCT message, folder FROM locations WHERE folder IN {OWN_FOLDERS} ORDER BY 1, 2"
        return self._db.execute(query, (self._account,)).fetchall()

    def refilings(self) -> list[tuple[int, int, int]]:
        """(message, source, target) for each move that was seen."""
        query = f"SELECT message, source, target FROM refilings WHERE source IN {OWN_FOLDERS}"
        return self._db.execute(query, (self._account,)).fetchall()

    def moved_out(self) -> dict[int, int]:
        """By folder, how many messages have moved on from it, not counting its busiest day."""
        daily = (
            f"SELECT source, count(DISTINCT message) AS moves FROM refilings WHERE source IN {OWN_FOLDERS} "
            "GROUP BY source, CAST(at / 86400 AS INTEGER)"
        )
        return dict(
            self._db.execute(f"SELECT source, sum(moves) - max(moves) FROM ({daily}) GROUP BY 1", (self._account,))
        )

    def successors(self) -> dict[int, int]:
        """For every folder that there has been, the id that it goes by now, after renames and merges."""
        next_of = dict(self._db.execute("SELECT id, successor FROM folders WHERE account = ?", (self._account,)))
        successors = {}
        for folder in next_of:
            successor = folder
            while next_of[successor] is not None:
                successor = next_of[successor]
            successors[folder] = successor
        return successors

    def paths(self) -> dict[int, str]:
        """For every folder that there has been, the path that it goes by now."""
        paths = dict(self._db.execute("SELECT id, path FROM folders WHERE account = ?", (self._account,)))
        return {folder: paths[successor] for folder, successor in self.successors().items()}

    def places(self, message: int) -> list[tuple[int, Key]]:
        """(folder, key) pairs."""
        return self._db.execute(
            "SELECT folder, key FROM locations WHERE message = ? ORDER BY 1, 2", (message,)
        ).fetchall()

    def newest_in(self, folder: int, most: int) -> list[int]:
        query = (
            "SELECT DISTINCT id FROM locations, messages WHERE id = message AND folder = ? ORDER BY sent DESC LIMIT ?"
        )
        return self._db.column(query, folder, most)

    def message_count(self) -> int:
        return self._db.value(
            f"SELECT count(DISTINCT message) FROM locations WHERE folder IN {OWN_FOLDERS}", self._account
        )

    def filing_mark(self) -> tuple[float, ...]:
        """Changes when mail outside the inbox does."""
        query = (
            "SELECT count(*), total(message * folder) FROM locations JOIN folders ON id = folder "
            "WHERE account = ? AND special_use != 'inbox' AND path != 'INBOX'"
        )
        return self._db.execute(query, (self._account,)).fetchone()

    def forget_refilings(self, message: int) -> None:
        self._db.execute("DELETE FROM refilings WHERE message = ?", (message,))

    def folders_holding(self, messages: Iterable[int]) -> set[int]:
        query = "SELECT folder FROM locations WHERE message IN (SELECT value FROM json_each(?))"
        return set(self._db.column(query, as_list(messages)))

    def settle(self, now: float) -> None:
        """After a sync: see where departed mail went, and forget what has long been gone."""
        with self._db.transaction():
            self._follow_renames()
            self._db.execute(
                "INSERT OR REPLACE INTO refilings SELECT message, departures.folder, locations.folder, ? "
                "FROM departures JOIN folders ON id = departures.folder JOIN locations USING (message) "
                "WHERE account = ? AND present AND NOT EXISTS "
                "(SELECT 1 FROM locations AS still WHERE still.message = departures.message AND still.folder = id)",
                (now, self._account),
            )
            self._db.execute(
                f"DELETE FROM departures WHERE folder IN {OWN_FOLDERS} "
                "AND EXISTS (SELECT 1 FROM locations WHERE locations.message = departures.message)",
                (self._account,),
            )
            self._db.execute(
                "DELETE FROM messages WHERE id IN (SELECT message FROM departures "
                f"WHERE folder IN {OWN_FOLDERS} GROUP BY message HAVING max(at) < ?)",
                (self._account, now - KEEP_DEPARTED_SECONDS),
            )

    def _follow_renames(self) -> None:
        """A vanished folder lives on in the one that took most of its mail."""
        vanished = self._db.execute(
            "SELECT folder, count(*) FROM departures JOIN folders ON id = folder "
            "WHERE account = ? AND NOT present AND successor IS NULL GROUP BY folder",
            (self._account,),
        ).fetchall()
        for folder, size in vanished:
            # Of folders that took equally much, as Gmail's All Mail does, the newest is the renamed one.
            successor = self._db.value(
                "SELECT locations.folder FROM departures JOIN locations USING (message) WHERE departures.folder = ? "
                "GROUP BY 1 HAVING 2 * count(DISTINCT message) > ? ORDER BY count(DISTINCT message) DESC, 1 DESC",
                folder,
                size,
            )
            self._db.execute("UPDATE folders SET successor = ? WHERE id = ?", (successor, folder))

    def forget_mail_of(self, folders: Iterable[int]) -> int:
        """Delete at once the messages that left these folders and are nowhere else. Returns how many."""
        return self._db.execute(
            "DELETE FROM messages WHERE id IN "
            "(SELECT message FROM departures WHERE folder IN (SELECT value FROM json_each(?))) "
            "AND NOT EXISTS (SELECT 1 FROM locations WHERE message = messages.id)",
            (as_list(folders),),
        ).rowcount
