"""The record of every change to one account, and of who made it."""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from mailaudit.store.database import Database, as_list


class Actor(StrEnum):
    OWNER = "owner"  # in any mail client
    MAILAUDIT = "mailaudit"  # the owner, through a command, the bridge or the add-on
    AUTOMATIC = "automatic"  # mailaudit by itself
    SERVER = "server"  # a delivery, or a filter


class Change(StrEnum):
    """The kinds of event."""

    ARRIVED = "arrived"
    COPIED = "copied"
    MOVED = "moved"
    PUT_BACK = "put_back"
    REMOVED = "removed"
    KEPT = "kept"
    FORGOT = "forgot"
    FOLDER_MADE = "folder_made"
    FOLDER_RENAMED = "folder_renamed"
    FOLDER_REMOVED = "folder_removed"
    FOLDER_CLOSED = "folder_closed"
    FOLDER_OPENED = "folder_opened"
    RULE_MADE = "rule_made"
    RULE_DROPPED = "rule_dropped"


# A move is kept for as long as its message is, but only so many for each. Other events go by age and number.
MOVES_A_MESSAGE = 20
OTHERS_SECONDS, MOST_OTHERS = 400 * 86400, 100_000

MOVES = (Change.MOVED, Change.PUT_BACK)
ANSWERS = (Change.KEPT, Change.FORGOT)
RULINGS = (Change.RULE_MADE, Change.RULE_DROPPED, Change.FOLDER_CLOSED, Change.FOLDER_OPENED)
_IS_MOVE = "kind IN ('moved', 'put_back')"
_COLUMNS = "batch, at, actor, kind, fingerprint, source, target, detail, undoes, state"


class State(StrEnum):
    BEGUN = "begun"  # a move whose outcome is not known
    DONE = "done"
    FAILED = "failed"
    UNDONE = "undone"
    STUCK = "stuck"  # done, and an undo could not find the message; a bare undo passes over it


@dataclass(frozen=True)
class Event:
    batch: int
    at: float
    actor: Actor
    kind: Change
    fingerprint: str = ""
    source: int | None = None  # folders
    target: int | None = None
    detail: dict[str, Any] = field(default_factory=dict, compare=False)
    undoes: int | None = None
    state: State = State.DONE
    id: int = 0

    @property
    def in_force(self) -> bool:
        return self.state in (State.DONE, State.STUCK)

    @property
    def moves_a_folder(self) -> bool:
        """Whether it took a folder from the path detail["was"] to detail["path"], which may lie in the trash."""
        return "was" in self.detail


class Events:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def new_batch(self) -> int:
        """A number is given once, also if its batch stays empty."""
        return self._db.value("UPDATE accounts SET batches = batches + 1 WHERE id = ? RETURNING batches", self._account)

    def add(self, event: Event) -> Event:
        row = (event.batch, event.at, event.actor, event.kind, event.fingerprint, event.source, event.target)
        query = f"INSERT INTO events (account, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
        id_ = self._db.value(query, self._account, *row, json.dumps(event.detail), event.undoes, event.state)
        return replace(event, id=id_)

    def set_state(self, event: int, state: State) -> None:
        self._db.execute("UPDATE events SET state = ? WHERE id = ?", (state, event))

    def drop(self, event: int) -> None:
        self._db.execute("DELETE FROM events WHERE id = ?", (event,))

    def drop_the_end_of(self, folder: int, path: str, since: float) -> set[int]:
        """That it was removed, or that another folder is it under a new name. Returns any such other."""
        dropped = self._db.execute(
            "DELETE FROM events WHERE account = :account AND at >= :since AND iif(target = :folder, "
            "kind = 'folder_removed' AND json_extract(detail, '$.was') IS NULL, "
            "kind = 'folder_renamed' AND json_extract(detail, '$.was') = :path) "
            "RETURNING target",
            {"account": self._account, "since": since, "folder": folder, "path": path},
        )
        return {target for (target,) in dropped} - {folder}

    def with_ids(self, ids: Iterable[int]) -> list[Event]:
        return self._where("id IN (SELECT value FROM json_each(?))", as_list(ids))

    def of_batch(self, batch: int) -> list[Event]:
        return self._where("batch = ? AND state != 'failed'", batch, index="events_by_batch")

    def moves_of(self, start: str) -> list[Event]:
        """Of the messages whose fingerprints start so, oldest first."""
        condition = f"fingerprint BETWEEN ? AND ? AND {_IS_MOVE} AND state != 'failed'"
        return self._where(condition, start, f"{start}g", index="events_by_message")

    def removals_of(self, fingerprint: str) -> list[Event]:
        """Oldest first."""
        return self._where("fingerprint = ? AND kind = 'removed'", fingerprint, index="events_by_message")

    def folder_moves(self) -> list[Event]:
        """The renames, and the drags into the trash, that have not been undone; oldest first."""
        condition = "fingerprint = '' AND kind IN ('folder_renamed', 'folder_removed') AND state = 'done'"
        return [event for event in self._where(condition, index="events_by_message") if event.moves_a_folder]

    def trashing_of(self, folder: int) -> Event | None:
        """The drag that has taken a folder into the trash."""
        last = [event for event in self.folder_moves() if event.target == folder][-1:]
        return next((event for event in last if event.kind == Change.FOLDER_REMOVED), None)

    def placings_of(self, messages: Iterable[int]) -> dict[int, list[Event]]:
        """By message, its arrivals and its moves that were made, oldest first."""
        return self._by_message(messages, f"({_IS_MOVE} OR kind = 'arrived')")

    def about(self, messages: Iterable[int]) -> dict[int, list[Event]]:
        """By message, its arrivals, copies, moves and removals, oldest first."""
        return self._by_message(messages, f"({_IS_MOVE} OR kind IN ('arrived', 'copied', 'removed'))")

    def _by_message(self, messages: Iterable[int], condition: str) -> dict[int, list[Event]]:
        query = (
            "SELECT events.id, messages.id FROM json_each(?) CROSS JOIN messages ON messages.id = value "
            "CROSS JOIN events INDEXED BY events_by_message USING (account, fingerprint) "
            f"WHERE {condition} AND state NOT IN ('failed', 'begun')"
        )
        about, found = dict(self._db.execute(query, (as_list(messages),))), defaultdict(list)
        for event in self.with_ids(about):
            found[about[event.id]].append(event)
        return dict(found)

    def own_moves(self) -> list[Event]:
        """Those made through or by mailaudit that have not been undone, oldest first."""
        return self._where(
            "kind = 'moved' AND actor IN ('mailaudit', 'automatic') AND state NOT IN ('undone', 'failed')"
        )

    def after(self, event: int) -> list[Event]:
        return self._where("id > ?", event)

    def last_id(self) -> int:
        return self._db.value("SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'")

    def moves_into(self, folder: int) -> list[Event]:
        return self._where("kind = 'moved' AND target = ? AND state = 'done'", folder)

    def automatic_moves(self, most: int, *, by_rules: bool = True) -> list[Event]:
        """The latest of those that were made, or may have been; oldest first."""
        latest = (
            "SELECT id FROM events NOT INDEXED WHERE account = ? AND kind = 'moved' AND actor = 'automatic' "
            "AND state != 'failed' AND (? OR json_extract(detail, '$.rule') IS NULL) ORDER BY id DESC LIMIT ?"
        )
        return self.with_ids(self._db.column(latest, self._account, by_rules, most))

    def filed_by_rules(self, since: float) -> list[Event]:
        condition = "at >= ? AND kind = 'moved' AND state NOT IN ('failed', 'begun') AND json_extract(detail, '$.rule')"
        return self._where(condition, since)

    def filled_since(self, since: float) -> list[int]:
        """The folders that mail has come to."""
        query = "SELECT DISTINCT target FROM events WHERE account = ? AND at >= ? AND kind IN ('arrived', 'moved')"
        return self._db.column(query, self._account, since)

    def moves_from(self, folder: int) -> list[Event]:
        return self._where("kind = 'moved' AND source = ? AND state = 'done'", folder)

    def batches(self, most: int, before: int | None, *, arrivals: bool) -> list[int]:
        """The latest first."""
        query = (
            "SELECT batch FROM events WHERE account = :account AND state != 'failed' "
            "AND (:arrivals OR kind != 'arrived') GROUP BY batch HAVING :before IS NULL OR (min(at), batch) < "
            "((SELECT min(at) FROM events WHERE account = :account AND batch = :before), :before) "
            "ORDER BY min(at) DESC, batch DESC LIMIT :most"
        )
        asked = {"account": self._account, "arrivals": arrivals, "before": before, "most": most}
        return [batch for (batch,) in self._db.execute(query, asked)]

    def moved_out(self) -> dict[int, int]:
        """By folder, how many messages have moved on from it, not counting its busiest day."""
        daily = (
            f"SELECT source, count(DISTINCT fingerprint) AS moves FROM events WHERE {_CHOSEN} "
            "GROUP BY source, CAST(at / 86400 AS INTEGER)"
        )
        query = f"SELECT source, sum(moves) - max(moves) FROM ({daily}) GROUP BY 1"
        return dict(self._db.execute(query, (self._account,)))

    def prune(self, now: float) -> None:
        is_kept_move = f"{_IS_MOVE} AND state != 'failed'"
        self._db.execute(
            "DELETE FROM events WHERE state != 'begun' AND id IN ("
            f"  SELECT id FROM (SELECT id, at, fingerprint, {is_kept_move} AS is_move, row_number() OVER "
            f"    (PARTITION BY iif({is_kept_move}, fingerprint, '') ORDER BY at DESC, id DESC) AS place "
            "     FROM events WHERE account = :account) AS ranked "
            "  WHERE place > iif(is_move, :moves, :others) OR (at < :old AND NOT (is_move AND EXISTS "
            "    (SELECT 1 FROM messages WHERE account = :account AND fingerprint = ranked.fingerprint))))",
            {"account": self._account, "moves": MOVES_A_MESSAGE, "others": MOST_OTHERS, "old": now - OTHERS_SECONDS},
        )

    def _where(self, condition: str, *arguments: Any, index: str = "") -> list[Event]:
        """The index is named where the planner would otherwise read the whole account."""
        table = f"events INDEXED BY {index}" if index else "events NOT INDEXED"
        query = f"SELECT {_COLUMNS}, id FROM {table} WHERE account = ? AND {condition} ORDER BY at, batch, id"
        return [
            Event(
                batch,
                at,
                Actor(actor),
                Change(kind),
                about,
                source,
                target,
                json.loads(detail),
                undoes,
                State(state),
                id_,
            )
            for batch, at, actor, kind, about, source, target, detail, undoes, state, id_ in self._db.execute(
                query, (self._account, *arguments)
            )
        ]


_CHOSEN = "account = ? AND kind = 'moved' AND actor IN ('owner', 'mailaudit') AND state IN ('done', 'stuck')"
_CHOSEN += " AND json_extract(detail, '$.unseen') IS NULL AND json_extract(detail, '$.settled') IS NULL"
