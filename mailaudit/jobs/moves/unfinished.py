"""The last order to move or undo, until it has come to its end. Given again, it goes on with that work."""

import hashlib
import math
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from mailaudit.domain import Moved
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore

# Later, the same command is meant anew.
RESUMED_SECONDS = 86400
_NOTE = "unfinished"


@dataclass(frozen=True)
class Unfinished:
    order: str
    batch: int
    work: list[Any]  # what to move, or the events to undo
    at: float


def order_of(*call: object) -> str:
    """A hash, since a call may quote mail."""
    return hashlib.sha256(ascii(call).encode()).hexdigest()[:16]


def begin(store: AccountStore, order: str, work: list[Any]) -> int:
    """Returns its batch."""
    with store.transaction():
        store.notes.put(_NOTE, asdict(begun := Unfinished(order, store.events.new_batch(), work, time.time())))
    return begun.batch


def unfinished(store: AccountStore, order: str, within: float = math.inf) -> Unfinished | None:
    stored = store.notes.get(_NOTE)
    return Unfinished(**stored) if stored and stored["order"] == order and time.time() - stored["at"] < within else None


def was_cut_off(work: Workspace, order: str) -> bool:
    if not work.is_known():
        return False
    with work.store() as store:
        return bool(unfinished(store, order, RESUMED_SECONDS))


def end(store: AccountStore, order: str, moves: Sequence[Moved] = ()) -> None:
    if unfinished(store, order) and not any(moved.unconfirmed or moved.cut_off for moved in moves):
        store.notes.put(_NOTE, None)
