"""What the model reads: where messages lie, how they got there, and which have changed."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from mailaudit.store.database import Database, as_list
from mailaudit.store.messages import IS_DIGEST

_WANTED = "json_each(:messages) AS wanted CROSS JOIN messages ON messages.id = wanted.value"
# For more messages than this, it is quicker to go through all keeps.
_FEW = 20
_NEARBY = 500
# Of more than 100 messages at once, nobody decides about each.
_IS_BULK = (
    "EXISTS (SELECT 1 FROM events AS mates INDEXED BY events_by_batch "
    "WHERE (mates.account, mates.batch) = (events.account, events.batch) LIMIT 1 OFFSET 100)"
)


class MessagePlace(NamedTuple):
    """One message in one folder."""

    message: int
    folder: int
    has_left: bool  # then it is in no folder, and this is one that it was in


class Placing(NamedTuple):
    """How a message came to a folder."""

    message: int
    source: int | None
    target: int
    actor: str
    in_a_group: bool  # that mailaudit chose, or with all of its folder
    at: float
    event: int


class Lessons:
    """Where `messages` is None, all are meant."""

    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def cursor(self) -> int:
        """The last event that will not change any more."""
        return self._db.value(
            "SELECT coalesce((SELECT min(event) - 1 FROM transfers), "
            "(SELECT seq FROM sqlite_sequence WHERE name = 'events'), 0)"
        )

    def touched(self, after: int) -> list[int]:
        return self._db.column(
            "SELECT DISTINCT messages.id FROM events NOT INDEXED CROSS JOIN messages USING (account, fingerprint) "
            "WHERE events.id > ? AND account = ?",
            after,
            self._account,
        )

    def messages(self) -> list[int]:
        return self._db.column("SELECT id FROM messages WHERE account = ? ORDER BY id", self._account)

    def lying_in(self, folders: Collection[int]) -> list[int]:
        query = "SELECT message FROM locations WHERE folder IN (SELECT value FROM json_each(?))"
        return self._db.column(query, as_list(folders))

    def newest(self, count: int) -> list[int]:
        """At most so many messages: a quarter are the newest of all, the rest the newest of each folder in turn."""
        return self._db.column(
            "SELECT message FROM (SELECT message, sent, row_number() OVER (ORDER BY sent DESC) AS overall, "
            "row_number() OVER (PARTITION BY folder ORDER BY sent DESC) AS within "
            "FROM messages CROSS JOIN locations ON message = messages.id WHERE +account = ?1) "
            "GROUP BY message ORDER BY min(iif(overall <= ?2 / 4, 0, within)), sent DESC LIMIT ?2",
            self._account,
            count,
        )

    def standings(self, messages: Collection[int] | None) -> Iterator[MessagePlace]:
        mail = f"NOT {IS_DIGEST}"
        nowhere = "NOT EXISTS (SELECT 1 FROM locations WHERE locations.message = messages.id)"
        yield from map(
            MessagePlace._make, self._rows("folder, 0", "locations ON message = messages.id", mail, messages)
        )
        left = self._rows("folder, 1", "departures ON message = messages.id", f"{mail} AND {nowhere}", messages)
        yield from map(MessagePlace._make, left)

    def placings(self, messages: Collection[int]) -> list[Placing]:
        """The arrivals and moves that stand, oldest first."""
        events = "events INDEXED BY events_by_message USING (account, fingerprint)"
        standing = "kind IN ('arrived', 'moved') AND state IN ('done', 'stuck')"
        # Mail that was sorted in bulk is as little the owner's choice as mail that mailaudit filed by itself.
        actor = "iif(json_extract(detail, '$.unseen'), 'automatic', actor)"
        columns = f"source, target, {actor}, json_extract(detail, '$.settled') IS NOT NULL, at, events.id"
        return sorted(map(Placing._make, self._rows(columns, events, standing, messages)), key=lambda row: row[-2:])

    def acted_on(self, archives: Collection[int]) -> list[int]:
        """Those that anything but a plain delivery has happened to, or that the owner has said are fine."""
        return self._db.column(
            "SELECT messages.id FROM events NOT INDEXED CROSS JOIN messages USING (account, fingerprint) "
            "WHERE account = ?1 "
            "AND (kind != 'arrived' OR actor != 'server' OR target IN (SELECT value FROM json_each(?2))) "
            "UNION SELECT messages.id FROM keeps CROSS JOIN messages ON account = ?1 AND fingerprint = keeps.subject",
            self._account,
            as_list(archives),
        )

    def was_deleted(self, message: int) -> bool:
        """By itself: neither with its folder, nor with more mail than anyone looks at."""
        removal = "events INDEXED BY events_by_message USING (account, fingerprint)"
        return any(self._rows("0", removal, f"kind = 'removed' AND NOT {_IS_BULK}", [message]))

    def was_passed_over(self, event: int, topics: Collection[int]) -> bool:
        """Whether the owner put other mail in these folders within a week of it, and it was no clearing out."""
        query = (
            f"SELECT 1 FROM events WHERE id = ? AND NOT {_IS_BULK} AND EXISTS (SELECT 1 FROM events AS other "
            f"WHERE other.id BETWEEN events.id - {_NEARBY} AND events.id + {_NEARBY} AND other.actor != 'automatic' "
            "AND other.kind IN ('arrived', 'moved') AND abs(other.at - events.at) < 7 * 86400 "
            "AND other.target IN (SELECT value FROM json_each(?)))"
        )
        return bool(self._db.value(query, event, as_list(topics)))

    def kept(self, folders: Collection[int], messages: Collection[int] | None) -> list[tuple[int, int]]:
        """(message, folder), for the keeps in these folders."""
        if messages is None or len(messages) > _FEW:
            joined = "json_each(:folders) AS folders CROSS JOIN keeps CROSS JOIN messages"
        else:
            joined = f"{_WANTED} CROSS JOIN json_each(:folders) AS folders CROSS JOIN keeps"
        found = self._db.execute(
            f"SELECT messages.id, folder FROM {joined} WHERE account = :account AND folder = folders.value "
            "AND kind = 'message' AND keeps.subject = fingerprint",
            {"account": self._account, "folders": as_list(folders), "messages": as_list(messages or ())},
        ).fetchall()
        wanted = set(messages or ())
        return [row for row in found if messages is None or row[0] in wanted]

    def _rows(self, columns: str, joined: str, condition: str, messages: Collection[int] | None) -> Iterator[Any]:
        chosen = "messages" if messages is None else _WANTED
        query = (
            f"SELECT messages.id, {columns} FROM {chosen} CROSS JOIN {joined} WHERE account = :account AND {condition}"
        )
        return self._db.execute(query, {"account": self._account, "messages": as_list(messages or ())})
