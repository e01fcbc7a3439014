"""Letting clients use the bridge."""

from pathlib import Path
from typing import Literal

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from mailaudit.admin.served import served_by_the_daemon
from mailaudit.config import Config, default_config_file, load_config
from mailaudit.errors import MailauditError, UsageError
from mailaudit.store import tokens

# The address passes through the browser's command line and history, so its token is soon traded for another.
LINK_SECONDS, SESSION_SECONDS = 300, 12 * 3600
_SWITCHED_OFF = "The bridge is switched off. Remove `enabled = false` under [bridge]."


class Pairing(TypedDict):
    port: int
    token: str
    code: str


class Session(TypedDict):
    token: str


def pair(config: Path | None, state: Path, name: str) -> Pairing:
    port, token = _port(config), tokens.issue_token(state, name)
    return {"port": port, "token": token, "code": f"{port}-{token}"}


def unpair(state: Path, client: int) -> None:
    if not tokens.revoke(state, client):
        raise UsageError(f"There is no pairing {client}. `mailaudit pair --list` shows them.")


def page_link(state: Path, view: Literal["home", "findings"]) -> str:
    if not (served := served_by_the_daemon(state)):
        raise MailauditError("The daemon serves the page, and is not running. `mailaudit start` starts it.")
    if not served.port:
        raise UsageError(served.problem or _SWITCHED_OFF)
    query, token = "?home" * (view == "home"), tokens.issue_token(state, "Browser", LINK_SECONDS)
    return f"http://127.0.0.1:{served.port}/review/review.html{query}#{token}"


def is_link(client: tokens.Client) -> bool:
    return bool(client.expires and client.expires - client.created < LINK_SECONDS + 1)


def start_session(state: Path, client: tokens.Client) -> str:
    if not is_link(client) or not tokens.revoke(state, client.id):
        raise UsageError("This token is not for trading. Use it as it is.")
    return tokens.issue_token(state, client.name, SESSION_SECONDS)


def _port(config: Path | None) -> int:
    """A daemon on --mailbox needs no configuration."""
    file = config or default_config_file()
    bridge = (load_config(file) if config or file.exists() else Config()).bridge
    if not bridge.enabled:
        raise UsageError(_SWITCHED_OFF)
    return bridge.port
