"""Small facts about an account: when things last worked, what is wrong, and the last audit's advice."""

import json
from dataclasses import asdict, dataclass
from typing import Any

from mailaudit.domain import Audit
from mailaudit.store.database import Database

ACTIVITIES = ("sync", "watch", "audit", "digest", "bridge")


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
        stored = self._db.value("SELECT json FROM notes WHERE account = ? AND name = ?", self._account, name)
        return default if stored is None else json.loads(stored)

    def put(self, name: str, value: Any) -> None:
        if value != self.get(name):
            self._db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", (self._account, name, json.dumps(value)))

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

    def audited(self, now: float, audit: Audit) -> None:
        self.put("last audit", now)
        self.put("obstacle", audit.obstacle)
        self.put(
            "proposals",
            [[one.name, one.phrases, [member.fingerprint for member in one.members]] for one in audit.proposals],
        )
        self.put("twins", [[one.folders, one.overlap] for one in audit.twins])
        self.worked("audit")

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


def forget_everywhere(database: Database, name: str) -> None:
    database.execute("DELETE FROM notes WHERE name = ?", (name,))
