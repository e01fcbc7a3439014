import logging
from typing import Annotated

import typer

from mailaudit.admin import pairing
from mailaudit.cli import options
from mailaudit.cli.options import (
    ConfigFile,
    OutputFormat,
    StateDir,
)
from mailaudit.cli.output import Format, print_lines, print_rows
from mailaudit.store.tokens import clients
from mailaudit.views.plain import moment

log = logging.getLogger(__name__)


def pair(
    config: ConfigFile = None,
    state: StateDir = None,
    output: OutputFormat = Format.TABLE,
    name: Annotated[str, typer.Option(help="To recognise it by in --list.")] = "Thunderbird",
    listing: Annotated[bool, typer.Option("--list", help="Show what is paired.")] = False,
    revoke: Annotated[int | None, typer.Option(metavar="N", help="End a pairing, by its number in --list.")] = None,
) -> None:
    state = options.state_dir(state)
    if revoke is not None:
        pairing.unpair(state, revoke)
        log.info("Revoked.")
    elif output == Format.JSONL:
        print_rows(clients(state) if listing else [pairing.pair(config, state, name)])
    elif listing:
        lines = (f"{client.id}: {client.name}, since {moment(client.created)}" for client in clients(state))
        print_lines(lines, "Nothing is paired.")
    else:
        code = pairing.pair(config, state, name)["code"]
        log.info("Paste this into the add-on's options:")
        print(code)
