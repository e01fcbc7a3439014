import sys
from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, DryRun, Ids, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_lines, print_rows
from mailaudit.cli.shared import show_moves
from mailaudit.report.lines import describe_move
from mailaudit.report.plain import moment


def undo(
    ids: Ids = None,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    batch: Annotated[
        int | None, typer.Option(metavar="N", help="The moves of one command, by the number in --list.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Show the moves that can be undone.")] = False,
    dry_run: DryRun = False,
) -> None:
    """Undo the last move command, an earlier one, or the move of single messages."""
    from mailaudit.jobs.moves import undo as job
    from mailaudit.report.rows import moved_row, timestamp

    works, nothing = options.workspaces(config, state, account, mailbox), "There is no move to undo."
    if listing and output == Format.JSONL:
        print_rows({**moved_row(moved, work.name), "at": timestamp(at)} for at, work, moved in job.history(works))
    elif listing:
        made = job.history(works)
        print_lines(
            (f"{moment(at)}  {work.name}, batch {one.batch}: {describe_move(one)}" for at, work, one in made), nothing
        )
    elif work := job.account_to_undo(works, ids or (), batch):
        show_moves([(work.name, one) for one in job.undo(work, ids or (), batch, dry_run=dry_run)], output)
    else:
        print(nothing, file=sys.stdout if output == Format.TABLE else sys.stderr)
