"""Moves that are under way: those sent to the mailbox, and those that a mail client has announced."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from mailaudit.folders.folder import Key
from mailaudit.store.database import Database
from mailaudit.store.events import Event, Events, State

# A mail client that is offline makes its move when it is back.
ANNOUNCED_SECONDS = 86400
REFERRED_SECONDS = 90 * 86400


@dataclass(frozen=True)
class Transfer:
    event: Event
    uidvalidity: int
    key: Key
    in_source: int  # how many copies of the message each folder held before
    in_target: int
    copy_only: bool
    refusal: str = ""  # the server's, after which nothing more can come of it
    reported: bool = False  # whether `undo` has told the user about it

    @property
    def was_answered(self) -> bool:
        return bool(self.refusal or self.event.detail.get("answered"))


class Transfers:
    def __init__(self, database: Database, account: int, events: Events) -> None:
        self._db, self._account, self._events = database, account, events

    def begin(self, transfer: Transfer) -> int:
        """Returns its event's id."""
        event = self._events.add(transfer.event).id
        row = (event, transfer.uidvalidity, transfer.key, transfer.in_source, transfer.in_target, transfer.copy_only)
        self._db.execute("INSERT INTO transfers VALUES (?, ?, ?, ?, ?, ?, '', 0)", row)
        return event

    def refused(self, event: int, refusal: str) -> None:
        self._db.execute("UPDATE transfers SET refusal = ? WHERE event = ?", (refusal, event))

    def answered(self, events: Iterable[int]) -> None:
        """The mailbox has had their command, so a copy that is there now is its work."""
        query = "UPDATE events SET detail = json_set(detail, '$.answered', json('true')) WHERE id = ?"
        self._db.executemany(query, zip(events))

    def reported(self, event: int) -> None:
        self._db.execute("UPDATE transfers SET reported = 1 WHERE event = ?", (event,))

    def end(self, event: Event, state: State) -> None:
        """With the event's target and detail as they turned out."""
        self._db.execute("DELETE FROM transfers WHERE event = ?", (event.id,))
        query = "UPDATE events SET state = ?, target = ?, detail = ? WHERE id = ?"
        self._db.execute(query, (state, event.target, json.dumps(event.detail), event.id))

    def open(self) -> list[Transfer]:
        """Oldest first."""
        rows = {row[0]: row[1:] for row in self._db.execute("SELECT * FROM transfers")}
        return [Transfer(event, *rows[event.id]) for event in self._events.with_ids(rows)]

    def announce(self, target: str, message_id: str, batch: int, now: float) -> None:
        row = (self._account, target, message_id, batch, now)
        self._db.execute("INSERT INTO announcements VALUES (?, ?, ?, ?, ?)", row)

    def announced(self, now: float) -> dict[tuple[str, str], list[tuple[int, int]]]:
        """By target and Message-ID: (handle, batch), the latest last."""
        self._db.execute("DELETE FROM announcements WHERE at < ?", (now - ANNOUNCED_SECONDS,))
        found: dict[tuple[str, str], list[tuple[int, int]]] = {}
        query = "SELECT rowid, target, message_id, batch FROM announcements WHERE account = ? ORDER BY 1"
        for handle, target, message_id, batch in self._db.execute(query, (self._account,)):
            found.setdefault((target, message_id), []).append((handle, batch))
        return found

    def awaited(self, since: float = 0) -> list[tuple[str, str]]:
        """(target, Message-ID) of the announced moves that no sync has seen yet."""
        query = "SELECT target, message_id FROM announcements WHERE account = ? AND at >= ?"
        return self._db.execute(query, (self._account, since)).fetchall()

    def fulfilled(self, handle: int) -> None:
        self._db.execute("DELETE FROM announcements WHERE rowid = ?", (handle,))

    def refer(self, referrals: Iterable[tuple[str, str]], now: float) -> None:
        """(Message-ID, target): a filter has been told to deliver it there."""
        self._db.execute("DELETE FROM referrals WHERE at < ?", (now - REFERRED_SECONDS,))
        rows = [(self._account, *referral, now) for referral in referrals]
        self._db.executemany("INSERT OR REPLACE INTO referrals VALUES (?, ?, ?, ?)", rows)

    def take_referral(self, message_id: str, target: str) -> bool:
        query = "DELETE FROM referrals WHERE account = ? AND message_id = ? AND target = ? RETURNING 1"
        return bool(self._db.column(query, self._account, message_id, target))
