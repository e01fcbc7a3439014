"""A connection that outlives the work that it was opened for, since providers count sign-ins."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from imapclient import IMAPClient

from mailaudit.config import Account
from mailaudit.errors import SourceError
from mailaudit.sources.imap import internals
from mailaudit.sources.imap.connection import connect, talking_to

# Routers and servers drop a connection that has been quiet for a few minutes.
KEEP_ALIVE_SECONDS = 60
# After a suspend the link is dead, and nothing says so. Signing in again is quicker than waiting out `timeout`.
ANSWER_SECONDS = 5
# So that a withdrawn password is noticed, and nothing that a server caches for a session stays stale for long.
OLDEST_SECONDS = 3600


@dataclass(frozen=True)
class _Session:
    client: IMAPClient
    signed_in_at: float  # by the wall clock, which goes on during a suspend
    closing: ExitStack


class KeptConnection:
    """For any thread. Work that finds it in use gets another, which is kept only until the next keep-alive."""

    def __init__(self, account: Account) -> None:
        self.account = account
        self._unused: list[_Session] = []
        self._changing, self._closed = threading.Lock(), threading.Event()
        self._keeper: threading.Thread | None = None

    def __reduce__(self) -> tuple[type, tuple[Account]]:
        """Another process signs in for itself."""
        return KeptConnection, (self.account,)

    @contextmanager
    def borrow(self) -> Iterator[IMAPClient]:
        """With no folder open. After a failure it is not used again, since an answer may be half read."""
        with self._changing:
            session = self._take()
        session = session or self._sign_in()
        with session.closing:
            yield session.client
            with suppress(SourceError):
                with talking_to(self.account):
                    internals.leave_folder(session.client)
                self._keep(session)

    def close(self) -> None:
        """Does not wait for the server."""
        self._closed.set()

    def _sign_in(self) -> _Session:
        closing = ExitStack()
        return _Session(closing.enter_context(connect(self.account)), time.time(), closing)

    def _keep(self, session: _Session) -> None:
        with self._changing:
            if not self._closed.is_set():
                self._unused.append(_Session(session.client, session.signed_in_at, session.closing.pop_all()))
                if not self._keeper:
                    self._keeper = threading.Thread(target=self._keep_alive, daemon=True)
                    self._keeper.start()

    def _take(self) -> _Session | None:
        while self._unused:
            session = self._unused.pop()
            if 0 <= time.time() - session.signed_in_at < OLDEST_SECONDS and self._answers(session.client):
                return session
            _drop(session)
        return None

    def _answers(self, client: IMAPClient) -> bool:
        with suppress(SourceError), talking_to(self.account):
            client.socket().settimeout(min(ANSWER_SECONDS, self.account.timeout))
            client.noop()
            client.socket().settimeout(self.account.timeout)
            return True
        return False

    def _keep_alive(self) -> None:
        is_closed = False
        while not is_closed:
            is_closed = self._closed.wait(KEEP_ALIVE_SECONDS)
            with self._changing:
                kept = None if is_closed else self._take()
                others, self._unused = self._unused, [kept] if kept else []
            for session in others:
                session.closing.close()


def _drop(session: _Session) -> None:
    """Without a LOGOUT, whose answer might never come."""
    with suppress(OSError):
        session.client.shutdown()
