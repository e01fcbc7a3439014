"""Which message is where, and what has come and gone that is not yet accounted for."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mailaudit.folders.folder import Key
from mailaudit.store import words
from mailaudit.store.database import Database, as_list
from mailaudit.store.folders import OWN_FOLDERS
from mailaudit.store.texts import delete_mail

# Long enough for mail to come back from the trash, or a server from a bad week.
KEEP_DEPARTED_SECONDS = 30 * 86400
# Forgetting rewrites the index of words, so what is due within this time goes together.
FORGET_EVERY_SECONDS = 6 * 3600
# A client without MOVE copies first. The original may go this much later.
KEEP_COPIED_SECONDS = 86400


@dataclass(frozen=True)
class LocationChange:
    """A message that has left a folder, or come to one. One of each is a move."""

    message: int
    folder: int
    at: float
    event: int | None  # what it has been recorded as, for want of its counterpart
    copies: int = 1
    is_new: bool = False  # to the account
    received: float | None = None


class Mirror:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def keys(self, folder: int) -> set[Key]:
        return set(self._db.column("SELECT key FROM locations WHERE folder = ?", folder))

    def holds(self, folder: int, key: Key, hint: bytes) -> bool:
        query = "SELECT 1 FROM locations JOIN hints USING (message) WHERE folder = ? AND key = ? AND hint = ?"
        return bool(self._db.value(query, folder, key, hint))

    def link(self, folder: int, key: Key, message: int, now: float | None, *, is_new: bool = False) -> None:
        """now: None for mail that was there before mailaudit."""
        self.link_all(folder, [(key, message, is_new, None)], now)

    def link_all(self, folder: int, places: Sequence[tuple[Key, int, bool, float | None]], now: float | None) -> None:
        """places: key, message, whether that is new to the account, and when it was received."""
        self._db.executemany(
            "INSERT OR REPLACE INTO locations VALUES (?, ?, ?)", [(folder, key, message) for key, message, *_ in places]
        )
        if now is not None:
            self._db.executemany(
                "INSERT INTO arrivals (folder, at, message, is_new, received) VALUES (?, ?, ?, ?, ?) "
                "ON CONFLICT DO UPDATE SET copies = copies + 1",
                [(folder, now, *place[1:]) for place in places],
            )

    def unlink(self, folder: int, keys: Iterable[Key], now: float) -> None:
        places = [(folder, key) for key in keys]
        self._db.executemany(
            "INSERT INTO departures (message, folder, at) SELECT message, folder, ? FROM locations "
            "WHERE folder = ? AND key = ? "
            "ON CONFLICT DO UPDATE SET at = excluded.at, event = NULL, copies = iif(event IS NULL, copies + 1, 1)",
            [(now, *place) for place in places],
        )
        self._db.executemany("DELETE FROM locations WHERE folder = ? AND key = ?", places)

    def placements(self) -> list[tuple[int, int]]:
        """Every (message, folder) pair, by message."""
        query = f"SELECT DISTINCT message, folder FROM locations WHERE folder IN {OWN_FOLDERS} ORDER BY 1, 2"
        return self._db.execute(query, (self._account,)).fetchall()

    def places(self, message: int) -> list[tuple[int, Key]]:
        """(folder, key) pairs."""
        query = "SELECT folder, key FROM locations WHERE message = ? ORDER BY 1, 2"
        return self._db.execute(query, (message,)).fetchall()

    def messages_at(self, folder: int, keys: Iterable[Key]) -> list[int]:
        query = "SELECT message FROM locations WHERE folder = ? AND key = ?"
        return [message for key in keys for message in self._db.column(query, folder, key)]

    def keys_of(self, message: int, folder: int) -> list[Key]:
        return [key for at, key in self.places(message) if at == folder]

    def folders_holding(self, messages: Iterable[int]) -> set[int]:
        query = "SELECT folder FROM locations WHERE message IN (SELECT value FROM json_each(?))"
        return set(self._db.column(query, as_list(messages)))

    def newest_in(self, folder: int, most: int) -> list[int]:
        query = (
            "SELECT DISTINCT id FROM locations, messages WHERE id = message AND folder = ? ORDER BY sent DESC LIMIT ?"
        )
        return self._db.column(query, folder, most)

    def newest_date_in(self, folder: int) -> float:
        """0 if it has no mail with a date."""
        return (
            self._db.value("SELECT max(sent) FROM locations, messages WHERE id = message AND folder = ?", folder) or 0
        )

    def nearest_in_time(self, folder: int, sent: float, most: int) -> list[int]:
        query = (
            "SELECT DISTINCT id FROM locations, messages WHERE id = message AND folder = ? "
            "ORDER BY abs(coalesce(sent, 0) - ?), id LIMIT ?"
        )
        return self._db.column(query, folder, sent, most)

    def count_of_year(self, folder: int, year: int) -> int:
        query = (
            "SELECT count(DISTINCT id) FROM locations, messages WHERE id = message AND folder = ? "
            "AND strftime('%Y', sent + coalesce(utc_offset, 0), 'unixepoch') = ?"
        )
        return self._db.value(query, folder, str(year))

    def holds_any(self, folder: int) -> bool:
        return bool(self._db.value("SELECT 1 FROM locations WHERE folder = ? LIMIT 1", folder))

    def size_of(self, folder: int) -> int:
        return self._db.value("SELECT count(DISTINCT message) FROM locations WHERE folder = ?", folder)

    def count_from(self, sender: str, folder: int) -> int:
        """sender: an address, or the name of one who has none."""
        query = (
            "SELECT count(DISTINCT id) FROM locations, messages WHERE id = message AND folder = ? "
            "AND iif(sender = '', sender_name, sender) = ?"
        )
        return self._db.value(query, folder, sender)

    def is_empty(self) -> bool:
        return not self._db.value(f"SELECT 1 FROM locations WHERE folder IN {OWN_FOLDERS} LIMIT 1", self._account)

    def message_count(self) -> int:
        return self._db.value(
            f"SELECT count(DISTINCT message) FROM locations WHERE folder IN {OWN_FOLDERS}", self._account
        )

    def location_changes(self) -> tuple[list[LocationChange], list[LocationChange]]:
        """The departures, and the arrivals, of every message that has one not yet recorded."""
        unrecorded = " UNION ".join(
            f"SELECT message FROM {table} WHERE event IS NULL AND folder IN {OWN_FOLDERS}"
            for table in ("departures", "arrivals")
        )

        def read(columns: str, table: str) -> list[LocationChange]:
            query = f"SELECT {columns} FROM {table} WHERE message IN ({unrecorded}) ORDER BY at DESC, message"
            return [LocationChange(*row) for row in self._db.execute(query, (self._account,) * 2)]

        shared = "message, folder, at, event, copies"
        return read(shared, "departures"), read(f"{shared}, is_new, received", "arrivals")

    def account_for(self, message: int, left: int | None, came: int | None) -> None:
        self._db.execute("DELETE FROM arrivals WHERE message = ? AND folder = ?", (message, came))
        # The last departure of a message that is nowhere says when it may be forgotten.
        self._db.execute("UPDATE departures SET event = 0 WHERE message = ? AND folder = ?", (message, left))
        if self.places(message):
            self._db.execute("DELETE FROM departures WHERE message = ? AND folder = ?", (message, left))

    def forget_arrivals(self, folder: int) -> None:
        """Its mail was there all along, but for what has just left another folder."""
        self._db.execute(
            "DELETE FROM arrivals WHERE folder = ? AND event IS NULL "
            "AND message NOT IN (SELECT message FROM departures WHERE event IS NULL)",
            (folder,),
        )

    def recorded(self, change: LocationChange, event: int, *, arrival: bool) -> None:
        query = f"UPDATE {'arrivals' if arrival else 'departures'} SET event = ? WHERE message = ? AND folder = ?"
        self._db.execute(query, (event, change.message, change.folder))

    def forget_the_long_gone(self, now: float) -> None:
        """Mail in the trash is not gone yet."""
        own, long_ago = f"folder IN {OWN_FOLDERS} AND message NOT IN {_TRASHED}", now - KEEP_DEPARTED_SECONDS
        long_ago += -long_ago % FORGET_EVERY_SECONDS
        if delete_mail(
            self._db,
            f"id IN (SELECT message FROM departures WHERE {own} GROUP BY 1 HAVING max(at) < ?) AND {_NOWHERE}",
            self._account,
            long_ago,
        ):
            words.purge(self._db.connection)
        self._db.execute(f"DELETE FROM departures WHERE {own} AND at < ?", (self._account, long_ago))
        self._db.execute(
            f"DELETE FROM arrivals WHERE folder IN {OWN_FOLDERS} AND event IS NOT NULL AND at < ?",
            (self._account, now - KEEP_COPIED_SECONDS),
        )

    def gone(self, folders: Iterable[int], since: float | None) -> list[int]:
        """What has left these folders and is at most in the trash, and what has vanished since that time."""
        return self._db.column(
            f"SELECT id FROM messages WHERE id IN (SELECT message FROM departures WHERE folder IN {OWN_FOLDERS} "
            f"AND at > ?) AND {_NOWHERE} AND id NOT IN {_TRASHED} "
            "UNION SELECT message FROM departures WHERE folder IN (SELECT value FROM json_each(?)) AND NOT EXISTS "
            "(SELECT 1 FROM locations JOIN folders ON id = locations.folder "
            "WHERE locations.message = departures.message AND NOT is_trash)",
            self._account,
            since,
            as_list(folders),
        )


_TRASHED = "(SELECT message FROM trashed)"
_NOWHERE = "NOT EXISTS (SELECT 1 FROM locations WHERE message = messages.id)"
