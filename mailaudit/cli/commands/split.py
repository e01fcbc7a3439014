from typing import Annotated

import typer

from mailaudit.cli import options, outlines
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format
from mailaudit.cli.shared import Yes


def split(
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="The folder that has grown too mixed.")],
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
    """Sync, then propose subfolders for the mail of a folder. Nothing moves without --apply."""
    edits = outlines.edits_of(rename, merge, drop, only, untick, tick)
    call = outlines.Call(folder, edits, outlines.numbers_in(show), again, apply, output, yes, split=True)
    call.run(options.workspaces(config, state, account, mailbox))
