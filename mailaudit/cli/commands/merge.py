from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, DryRun, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format
from mailaudit.cli.shared import Yes, ask_if_large, fail_unless_all_moved, movable, show_moves
from mailaudit.report.lines import describe_batch
from mailaudit.report.plain import counted, one_line


def merge(
    source: Annotated[str, typer.Argument(metavar="FOLDER", help="The folder to empty.")],
    target: Annotated[str, typer.Argument(metavar="INTO", help="The folder that takes its mail.")],
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Move all mail of one folder into another, as one batch. `undo` brings it back."""
    from mailaudit.jobs.organise.apply import merge_folders

    work = options.only_one(options.workspaces(config, state, account, mailbox))
    ask_if_large(lambda: movable(merge_folders(work, source, target, dry_run=True)), yes=yes or dry_run)
    moves = merge_folders(work, source, target, dry_run=dry_run)
    if output == Format.JSONL:
        show_moves([(work.name, one) for one in moves], output)
        return
    if dry_run and (planned := [one for one in moves if not one.problem]):
        print(one_line(f"Would move {counted(len(planned), 'message')}: {planned[0].source} → {planned[0].target}"))
    print("\n".join(describe_batch([one for one in moves if one.problem or not dry_run])))
    fail_unless_all_moved(moves)
    if moves and not dry_run:
        print(one_line(f"{moves[0].source} itself stays: delete it in your mail client, and change any filter for it."))
