"""Folders that are named for a year take no mail of another, unless the owner files it there."""

from functools import cache

from mailaudit.folders.names import split_period
from mailaudit.store.account import AccountStore

# So many messages of another year are a habit, as where a tax year's papers come in the next.
HABIT = 3


class Years:
    def __init__(self, store: AccountStore) -> None:
        self._store = store
        self._is_habit = cache(self._count_is_habit)

    def objection(self, path: str, year: int | None) -> str:
        years = split_period(path)[1]
        if not (years and year) or min(years) <= year <= max(years) or self._is_habit(path, year):
            return ""
        return f"it is from {year}, and there is no folder for that year beside {path}"

    def _count_is_habit(self, path: str, year: int) -> bool:
        folders = (stored for stored in self._store.folders.present() if stored.folder.path == path)
        return any(self._store.mirror.count_of_year(stored.id, year) >= HABIT for stored in folders)
