"""addon and pair."""

import logging
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import ConfigFile, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows, write_private
from mailaudit.errors import MailauditError, UsageError
from mailaudit.report.plain import moment, one_line
from mailaudit.report.rows import timestamp

log = logging.getLogger(__name__)

# The address passes through the browser's command line and history, so its token is soon traded for another.
LINK_SECONDS = 300


def addon(
    output: Annotated[Path, typer.Option(metavar="FILE.xpi")] = Path("mailaudit.xpi"),
    config: ConfigFile = None,
    state: StateDir = None,
) -> None:
    """Build the Thunderbird add-on."""
    from mailaudit.jobs.admin.addon import pack_addon

    write_private(output, pack_addon())
    log.info("In Thunderbird: Add-ons and Themes, the gear, Install Add-on From File. Then run `mailaudit pair`.")


def pair(
    config: ConfigFile = None,
    state: StateDir = None,
    output: OutputFormat = Format.TABLE,
    name: Annotated[str, typer.Option(help="To recognise it by in --list.")] = "Thunderbird",
    listing: Annotated[bool, typer.Option("--list", help="Show what is paired.")] = False,
    revoke: Annotated[int | None, typer.Option(metavar="N", help="End a pairing, by its number in --list.")] = None,
) -> None:
    """Print a code that lets the add-on, or another client, use the bridge."""
    from mailaudit.config import default_state_dir
    from mailaudit.store import tokens

    state = state or default_state_dir()
    if revoke is not None:
        if not tokens.revoke(state, revoke):
            raise UsageError(f"There is no pairing {revoke}. `mailaudit pair --list` shows them.")
        log.info("Revoked.")
    elif listing and output == Format.JSONL:
        print_rows({"id": one.id, "name": one.name, "created": timestamp(one.created)} for one in tokens.clients(state))
    elif listing:
        lines = [one_line(f"{one.id}: {one.name}, since {moment(one.created)}") for one in tokens.clients(state)]
        print("\n".join(lines) or "Nothing is paired.")
    else:
        port, token = _port(config), tokens.issue_token(state, name)
        if output == Format.JSONL:
            print_rows([{"port": port, "token": token, "code": f"{port}-{token}"}])
        else:
            log.info("Paste this into the add-on's options:")
            print(f"{port}-{token}")


def _port(config: Path | None) -> int:
    """A daemon on --mailbox needs no configuration."""
    from mailaudit.config import Config, default_config_file

    bridge = (options.read_config(config, None) if config or default_config_file().exists() else Config()).bridge
    if not bridge.enabled:
        raise UsageError("The bridge is switched off. Remove `enabled = false` under [bridge].")
    return bridge.port


def open_review_page(config: Path | None, state: Path | None) -> None:
    from mailaudit.config import default_state_dir
    from mailaudit.store.daemon_lock import daemon_is_running
    from mailaudit.store.tokens import issue_token

    port, state = _port(config), state or default_state_dir()
    if not daemon_is_running(state):
        raise MailauditError("The daemon serves the review page, and is not running. Start it with `mailaudit run`.")
    url = f"http://127.0.0.1:{port}/review/review.html#{issue_token(state, 'Browser', LINK_SECONDS)}"
    log.info("This address works once, within five minutes:")
    print(url, flush=True)
    webbrowser.open(url)
