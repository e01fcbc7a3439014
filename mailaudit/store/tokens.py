"""Who may use the bridge. Only the tokens' hashes are stored."""

import hashlib
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from mailaudit.store.database import open_database
from mailaudit.views.row import Hidden, Time

_PASSING = "A command"
_LIVE = "(expires IS NULL OR expires > ?)"


@dataclass(frozen=True)
class Client:
    id: int
    name: str
    created: Time
    expires: Hidden[float | None]


def _hashed(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def issue_token(state: Path, name: str, lifetime: float | None = None) -> str:
    token, now = secrets.token_urlsafe(24), time.time()
    with open_database(state) as database, database.transaction():
        database.execute(f"DELETE FROM tokens WHERE NOT {_LIVE}", (now,))
        row = (name, _hashed(token), now, lifetime and now + lifetime)
        database.execute("INSERT INTO tokens (name, hash, created, expires) VALUES (?, ?, ?, ?)", row)
    return token


@contextmanager
def passing_token(state: Path) -> Iterator[str]:
    """For a command that asks the daemon. It is gone afterwards."""
    token = issue_token(state, _PASSING, 600)
    try:
        yield token
    finally:
        with open_database(state) as database:
            database.execute("DELETE FROM tokens WHERE hash = ?", (_hashed(token),))


def clients(state: Path, token: str | None = None) -> list[Client]:
    """All of them, or the one that this token is for."""
    with open_database(state) as database:
        query = f"SELECT id, name, created, expires FROM tokens WHERE {_LIVE} AND coalesce(hash = ?, 1)"
        return [
            Client(*row) for row in database.execute(query, (time.time(), None if token is None else _hashed(token)))
        ]


def revoke(state: Path, client: int) -> bool:
    with open_database(state) as database:
        return database.execute("DELETE FROM tokens WHERE id = ?", (client,)).rowcount > 0
