"""The stored plans. What a plan, a group and an entry hold is `mailaudit.plans`' to say; here it is JSON."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, NamedTuple

from mailaudit.store.database import Database

Facts = dict[str, Any]


class StoredGroup(NamedTuple):
    number: int
    facts: Facts
    entries: list[tuple[int, Facts]]  # each with its message


class Plans:
    """Numbers run through all accounts, so that one is enough to name a plan."""

    def __init__(self, database: Database, account: int) -> None:
        self._db, self._account = database, account

    def put(self, number: int | None, facts: Facts, groups: Iterable[StoredGroup]) -> int:
        """None: a new one. Returns its number. Messages that have been forgotten meanwhile are left out."""
        with self._db.transaction():
            query = "INSERT INTO plans VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET facts = excluded.facts RETURNING id"
            plan: int = self._db.value(query, number, self._account, json.dumps(facts))
            self._db.execute("DELETE FROM plan_groups WHERE plan = ?", (plan,))
            for group in groups:
                self._db.execute(
                    "INSERT INTO plan_groups VALUES (?, ?, ?)", (plan, group.number, json.dumps(group.facts))
                )
                self._db.executemany(
                    "INSERT INTO plan_entries SELECT ?, ?, ?, id, ? FROM messages WHERE id = ?",
                    [
                        (plan, group.number, place, json.dumps(entry), message)
                        for place, (message, entry) in enumerate(group.entries)
                    ],
                )
        return plan

    def all(self) -> dict[int, Facts]:
        """The latest first."""
        query = "SELECT id, facts FROM plans WHERE account = ? ORDER BY id DESC"
        return {number: json.loads(facts) for number, facts in self._db.execute(query, (self._account,))}

    def groups(self, plan: int) -> list[StoredGroup]:
        entries = defaultdict(list)
        query = "SELECT number, message, facts FROM plan_entries WHERE plan = ? ORDER BY number, place"
        for number, message, facts in self._db.execute(query, (plan,)):
            entries[number].append((message, json.loads(facts)))
        rows = self._db.execute("SELECT number, facts FROM plan_groups WHERE plan = ? ORDER BY number", (plan,))
        return [StoredGroup(number, json.loads(facts), entries[number]) for number, facts in rows]

    def remove(self, plans: Iterable[int]) -> None:
        self._db.executemany("DELETE FROM plans WHERE id = ?", zip(plans))
