"""How much has been downloaded today, from a provider that locks out those who take too much."""

from mailaudit.sources.base import Source
from mailaudit.store.account import AccountStore

_NOTE = "downloaded"


class Allowance:
    def __init__(self, source: Source, store: AccountStore) -> None:
        self._bytes_a_day, self._notes, self._now = source.bytes_a_day, store.notes, store.now

    def spend(self, size: int) -> None:
        if self._bytes_a_day is not None:
            since, spent = self._today()
            self._notes.put(_NOTE, [since, spent + size])

    def is_spent(self, share: float = 1) -> bool:
        return self._bytes_a_day is not None and self._today()[1] >= share * self._bytes_a_day

    def _today(self) -> tuple[float, int]:
        since, spent = self._notes.get(_NOTE, (0, 0))
        return (self._now(), 0) if abs(self._now() - since) > 86400 else (since, spent)
