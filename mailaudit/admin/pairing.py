"""Letting clients use the bridge."""

from pathlib import Path

from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from mailaudit.config import Config, default_config_file, load_config
from mailaudit.errors import MailauditError, UsageError
from mailaudit.store import tokens
from mailaudit.store.daemon_lock import daemon_is_running

# The address passes through the browser's command line and history, so its token is soon traded for another.
LINK_SECONDS, SESSION_SECONDS = 300, 12 * 3600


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


def review_link(config: Path | None, state: Path) -> str:
    port = _port(config)
    if not daemon_is_running(state):
        raise MailauditError("The daemon serves the review page, and is not running. Start it with `mailaudit run`.")
    return f"http://127.0.0.1:{port}/review/review.html#{tokens.issue_token(state, 'Browser', LINK_SECONDS)}"


def start_session(state: Path, client: tokens.Client) -> str:
    is_link = client.expires and client.expires - client.created < SESSION_SECONDS - 1
    if not is_link or not tokens.revoke(state, client.id):
        raise UsageError("This token is not for trading. Use it as it is.")
    return tokens.issue_token(state, client.name, SESSION_SECONDS)


def _port(config: Path | None) -> int:
    """A daemon on --mailbox needs no configuration."""
    file = config or default_config_file()
    bridge = (load_config(file) if config or file.exists() else Config()).bridge
    if not bridge.enabled:
        raise UsageError("The bridge is switched off. Remove `enabled = false` under [bridge].")
    return bridge.port
