from typing import Annotated

import typer

from mailaudit.cli import options, outlines
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format
from mailaudit.cli.shared import Yes


def organise(
    folder: Annotated[
        str | None, typer.Argument(metavar="[FOLDER]", help="By default the archives and the inbox.")
    ] = None,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    show: outlines.Show = None,
    rename: outlines.Rename = None,
    merge: outlines.Merge = None,
    drop: outlines.Drop = None,
    only: outlines.Only = None,
    untick: outlines.Untick = None,
    tick: outlines.Tick = None,
    again: outlines.Again = False,
    apply: outlines.Apply = False,
    yes: Yes = False,
) -> None:
    """Sync, then propose folders for mail that has none. Nothing moves without --apply."""
    edits = outlines.edits_of(rename, merge, drop, only, untick, tick)
    call = outlines.Call(folder, edits, outlines.numbers_in(show), again, apply, output, yes)
    call.run(options.workspaces(config, state, account, mailbox))
