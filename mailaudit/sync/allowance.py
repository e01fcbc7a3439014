"""How much has been downloaded today, from a provider that locks out those who take too much."""

from mailaudit.sources.base import Source
from mailaudit.store.account import AccountStore
from mailaudit.sync.records import Downloaded


class Allowance:
    def __init__(self, source: Source, store: AccountStore) -> None:
        self._bytes_a_day, self._records, self._now = source.bytes_a_day, store.records, store.now

    def spend(self, size: int) -> None:
        if self._bytes_a_day is not None:
            today = self._today()
            self._records.put(Downloaded(today.since, today.size + size))

    def is_spent(self, share: float = 1) -> bool:
        return self._bytes_a_day is not None and self._today().size >= share * self._bytes_a_day

    def _today(self) -> Downloaded:
        downloaded = self._records.get(Downloaded)
        return Downloaded(self._now()) if abs(self._now() - downloaded.since) > 86400 else downloaded
