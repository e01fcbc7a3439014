"""Findings that cover many messages, and the record of a sender or list that filters are judged by."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from mailaudit.store.database import Database, as_list
from mailaudit.store.findings import IS_OPEN
from mailaudit.store.folders import OWN_FOLDERS
from mailaudit.store.messages import IS_DIGEST

_ORIGIN = "iif(list_id = '', sender, list_id)"
_IN_MISHAPS = f"findings INDEXED BY findings_in_mishaps WHERE cause IS NOT NULL AND +folder IN {OWN_FOLDERS}"
_WAS_DELETED = (
    "(SELECT is_trash FROM folders WHERE id = locations.folder) AND EXISTS (SELECT 1 FROM events "
    "INDEXED BY events_by_message WHERE events.fingerprint = chosen.fingerprint "
    "AND (kind = 'removed' OR (kind = 'moved' AND target = locations.folder)))"
)


class MishapMember(NamedTuple):
    message: int
    folder: int
    home: int
    cause: str
    happened: float | None
    lead: str
    is_open: bool


class Trace(NamedTuple):
    """Where one message lies, and how it came there."""

    message: int
    sent: float
    folder: int
    moved_from: int | None  # if it was moved or copied there; 0 for a copy
    was_delivered: bool  # there, since the first sync
    is_kept: bool


class Mishaps:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def add(
        self,
        cause: str,
        folder: int,
        homes: Mapping[int, int],
        lead: str,
        happened: float | None,
        facts: Sequence[str],
        strength: float,
    ) -> None:
        """homes: by message. With the lead of one that is open, they join it."""
        reason = json.dumps({"facts": facts, "phrases": [], "examples": []})
        self._db.executemany(
            "INSERT OR REPLACE INTO findings (message, folder, current, lead, suggested, misfile_score, stray_score, "
            "reason, cause, happened) VALUES (?, ?, 1, ?, ?, ?, 0, ?, ?, ?)",
            [(message, folder, lead, home, strength, reason, cause, happened) for message, home in homes.items()],
        )

    def expire(self, folder: int, messages: Iterable[int], at: float) -> None:
        """From then on the provider may empty them from the trash."""
        query = "UPDATE findings SET expires = ? WHERE message = ? AND folder = ?"
        self._db.executemany(query, [(at, message, folder) for message in messages])

    def members(self) -> list[MishapMember]:
        """Also those that have been answered."""
        query = f"SELECT message, folder, suggested, cause, happened, lead, {IS_OPEN} FROM {_IN_MISHAPS} AND current"
        return list(map(MishapMember._make, self._db.execute(query, (self._account,))))

    def withdraw(self, members: Iterable[MishapMember]) -> None:
        query = "DELETE FROM findings WHERE message = ? AND folder = ?"
        self._db.executemany(query, [(member.message, member.folder) for member in members])

    def hand_over(self, old: int, new: int) -> None:
        """The same message under another number."""
        self._db.execute("UPDATE OR REPLACE findings SET message = ? WHERE message = ?", (new, old))

    def record_of(self, origin: str, most: int) -> list[Trace]:
        """A sender's or list's latest mail, the newest first. What the owner has deleted is no part of it."""
        latest = (
            f"SELECT id, sent, fingerprint FROM messages INDEXED BY messages_by_origin WHERE {_ORIGIN} = :origin "
            f"AND account = :account AND sent IS NOT NULL AND NOT {IS_DIGEST} ORDER BY sent DESC, id DESC LIMIT :most"
        )
        return self._traces(latest, f"NOT ({_WAS_DELETED})", origin=origin, most=most)

    def traces_of(self, messages: Iterable[int]) -> list[Trace]:
        chosen = "SELECT id, sent, fingerprint FROM messages WHERE id IN (SELECT value FROM json_each(:messages))"
        return self._traces(chosen, messages=as_list(messages))

    def witnessed(self) -> list[int]:
        """The messages that have been moved since the first sync. Each such move was judged when it was seen."""
        query = (
            "SELECT messages.id FROM events JOIN messages USING (account, fingerprint) "
            "WHERE account = ? AND kind = 'moved' AND state IN ('done', 'stuck')"
        )
        return self._db.column(query, self._account)

    def origins(self, least: int) -> list[str]:
        """The senders and lists with so many messages."""
        query = f"SELECT {_ORIGIN} FROM messages WHERE account = ? GROUP BY 1 HAVING count(*) >= ?"
        return list(filter(None, self._db.column(query, self._account, least)))

    def _traces(self, chosen: str, condition: str = "1", **arguments: object) -> list[Trace]:
        came = (
            "FROM events INDEXED BY events_by_message WHERE events.fingerprint = chosen.fingerprint "
            "AND target = locations.folder AND state IN ('done', 'stuck')"
        )
        query = (
            "SELECT DISTINCT chosen.id, coalesce(sent, 0), folder, "
            f"(SELECT coalesce(source, 0) {came} AND kind IN ('moved', 'copied') ORDER BY events.id DESC), "
            f"EXISTS (SELECT 1 {came} AND kind = 'arrived' AND actor = 'server'), "
            "EXISTS (SELECT 1 FROM keeps WHERE keeps.folder = locations.folder AND kind = 'message' "
            "  AND subject = chosen.fingerprint AND NOT implied) "
            f"FROM ({chosen}) AS chosen CROSS JOIN locations ON message = chosen.id WHERE {condition} "
            "ORDER BY sent DESC, chosen.id DESC"
        )
        return list(map(Trace._make, self._db.execute(query, {"account": self._account, **arguments})))
