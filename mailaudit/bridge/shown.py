"""Where each client was last shown a message, so that a move from a stale list overrides nothing.

It stands in for the `source` that a client leaves out.
"""

from collections.abc import Iterable

from mailaudit.jobs.moves.move import Wish
from mailaudit.store.account import AccountStore

MOST_LISTS = 64


class Shown:
    def __init__(self) -> None:
        self._lists: dict[tuple[int, str], dict[str, tuple[int, int | None]]] = {}

    def remember(
        self, store: AccountStore, client: int, name: str, rows: Iterable[tuple[str, str, str | None]]
    ) -> None:
        """rows: (fingerprint, folder, suggested). They replace that client's last list of this name."""
        ids = {one.folder.path: one.id for one in store.folders.present()}
        self._lists.pop((client, name), None)
        self._lists[client, name] = {one: (ids[here], ids.get(there or "")) for one, here, there in rows if here in ids}
        for oldest in list(self._lists)[:-MOST_LISTS]:
            self._lists.pop(oldest, None)

    def wishes(self, store: AccountStore, client: int, messages: list[int], *, use_up: bool) -> list[Wish]:
        lists = [rows for (whose, _), rows in list(self._lists.items()) if whose == client]
        wishes = []
        for message, envelope in zip(messages, store.messages.envelopes(messages), strict=True):
            seen = [
                rows.pop(envelope.fingerprint) if use_up else rows[envelope.fingerprint]
                for rows in lists
                if envelope.fingerprint in rows
            ]
            wishes.append(Wish(message, *(seen[-1] if seen else ())))
        return wishes
