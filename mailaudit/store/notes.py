"""Small facts about an account: when things last worked, what is wrong, and the last audit's advice."""

import json
import logging
from dataclasses import asdict, dataclass
from typing import Any

from mailaudit.store.database import Database
from mailaudit.store.note_shapes import has_its_shape

log = logging.getLogger(__name__)

ACTIVITIES = ("sync", "watch", "audit", "digest", "bridge", "configuration")


@dataclass(frozen=True)
class Problem:
    activity: str
    since: float
    failures: int
    message: str
    needs_user: bool


class Notes:
    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def get(self, name: str, default: Any = None) -> Any:
        """One that is damaged counts as absent."""
        try:
            value = _decoded(name, self._stored(name) or b"null")
        except ValueError:
            log.debug("A note is damaged, and is passed over.")
            return default
        return default if value is None else value

    def put(self, name: str, value: Any) -> None:
        written = json.dumps(value)
        if written.encode() != (self._stored(name) or b"null"):
            _decoded(name, written.encode())  # or it would be taken for damaged
            self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", (self._account, name, written))

    def _stored(self, name: str) -> bytes | None:
        query = "SELECT CAST(json AS BLOB) FROM notes WHERE account = ? AND name = ?"
        return self._db.value(query, self._account, name)

    def read_all(self) -> tuple[dict[str, Any], list[str]]:
        """The sound ones, and the names of the others."""
        sound, damaged = {}, []
        query = "SELECT name, CAST(json AS BLOB) FROM notes WHERE account = ?"
        for name, stored in self._db.execute(query, (self._account,)).fetchall():
            try:
                sound[name] = _decoded(name, stored)
            except ValueError:
                damaged.append(name)
        return sound, damaged

    def mend(self) -> int:
        """Removes those that are damaged, and returns how many they were."""
        with self._db.transaction():
            damaged = [(self._account, name) for name in self.read_all()[1]]
            self._db.executemany("DELETE FROM notes WHERE account = ? AND name = ?", damaged)
        return len(damaged)

    def synced(self, now: float, unreadable: dict[str, str], waiting: dict[str, int]) -> None:
        """waiting: by folder, how many interrupted moves wait for it."""
        self.put("last sync", now)
        self.put("moves waiting", waiting)
        if unreadable:
            path, why = next(iter(unreadable.items()))
            others = f" and {len(unreadable) - 1} more" * (len(unreadable) > 1)
            self.failed("sync", f"Cannot read the folder {path}{others}: {why}. Exclude it if this lasts.", now)
        else:
            self.worked("sync")

    def failed(self, activity: str, message: str, now: float, *, needs_user: bool = False) -> Problem:
        before = self.problem(activity)
        problem = Problem(
            activity, before.since if before else now, before.failures + 1 if before else 1, message, needs_user
        )
        self.put(f"{activity} problem", asdict(problem))
        return problem

    def worked(self, activity: str) -> None:
        self.put(f"{activity} problem", None)

    def problem(self, activity: str) -> Problem | None:
        stored = self.get(f"{activity} problem")
        return Problem(**stored) if stored else None

    def problems(self) -> list[Problem]:
        return [problem for activity in ACTIVITIES if (problem := self.problem(activity))]


def _decoded(name: str, stored: bytes) -> Any:
    if not has_its_shape(name, value := json.loads(stored)):
        raise ValueError(f"the note {name!r} has not the shape that note_shapes.py gives it")
    return value


def forget_everywhere(database: Database, name: str) -> None:
    database.execute("DELETE FROM notes WHERE name = ?", (name,))
