"""Clients that ask for a token. Each shows a code, by which the owner tells it from any other."""

import secrets
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from mailaudit.errors import UsageError
from mailaudit.store.tokens import issue_token

MOST_WAITING = 4
# One that no longer asks for the verdict has gone. Timers are slow in a tab that is not shown.
SILENT_SECONDS = 90


@dataclass(frozen=True)
class ConnectionRequest:
    code: str
    secret: str


@dataclass(frozen=True)
class ConnectionVerdict:
    verdict: Literal["waiting", "allowed", "refused", "forgotten"]
    token: str = ""


@dataclass
class _Waiting:
    asked: ConnectionRequest
    heard: float
    is_allowed: bool | None = None


class Connecting:
    def __init__(self, state: Path) -> None:
        self._state, self._changing = state, threading.Lock()
        self._waiting: list[_Waiting] = []

    def ask(self) -> ConnectionRequest:
        with self._changing:
            if len(taken := {client.asked.code for client in self._present()}) >= MOST_WAITING:
                raise UsageError("Several programs are asking to connect. Refuse them on mailaudit's page first.")
            while (code := f"{secrets.randbelow(1000):03} {secrets.randbelow(1000):03}") in taken:
                pass
            self._waiting.append(
                _Waiting(asked := ConnectionRequest(code, secrets.token_urlsafe(24)), time.monotonic())
            )
            return asked

    def codes(self) -> list[str]:
        with self._changing:
            return [client.asked.code for client in self._present() if client.is_allowed is None]

    def decide(self, code: str, allow: bool) -> None:
        with self._changing:
            undecided = (client for client in self._present() if client.is_allowed is None)
            if not (client := next((client for client in undecided if client.asked.code == code), None)):
                raise UsageError("Nothing is asking to connect with that code any more.")
            client.is_allowed = allow

    def collect(self, secret: str) -> ConnectionVerdict:
        """A token is given once."""
        with self._changing:
            given = secret.encode(errors="replace")
            known = (
                client for client in self._present() if secrets.compare_digest(client.asked.secret.encode(), given)
            )
            if not (client := next(known, None)):
                return ConnectionVerdict("forgotten")
            client.heard = time.monotonic()
            if client.is_allowed is None:
                return ConnectionVerdict("waiting")
            self._waiting.remove(client)
        return (
            ConnectionVerdict("allowed", issue_token(self._state, "Thunderbird"))
            if client.is_allowed
            else ConnectionVerdict("refused")
        )

    def _present(self) -> list[_Waiting]:
        self._waiting = [client for client in self._waiting if time.monotonic() - client.heard < SILENT_SECONDS]
        return self._waiting
