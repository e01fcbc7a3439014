import sys
from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, DryRun, Ids, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_lines, print_rows
from mailaudit.cli.shared import Yes, ask_if_large, movable, show_moves
from mailaudit.report.lines import describe_move, describe_rule
from mailaudit.report.plain import moment


def undo(
    ids: Ids = None,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    batch: Annotated[
        int | None, typer.Option(metavar="N", help="Any batch of moves or answers, by its number in `history`.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Show the moves that can be undone.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    """Undo the last move command, any batch, or the move of single messages."""
    from mailaudit.jobs.moves import undo as job
    from mailaudit.jobs.moves.history import undoable_moves
    from mailaudit.report.rows import moved_row, rule_row, timestamp

    works, nothing = options.workspaces(config, state, account, mailbox), "There is no move to undo."
    if listing and output == Format.JSONL:
        print_rows({**moved_row(moved, work.name), "at": timestamp(at)} for at, work, moved in undoable_moves(works))
        return
    if listing:
        made = undoable_moves(works)
        print_lines(
            (f"{moment(at)}  {work.name}, batch {one.batch}: {describe_move(one)}" for at, work, one in made), nothing
        )
        return
    ids = options.ids_of(works, ids)
    work = job.account_to_undo(works, ids, batch)
    if work:
        ask_if_large(lambda: movable(job.undo(work, ids, batch, dry_run=True).moved), yes=yes or dry_run)
    undone = job.undo(work, ids, batch, dry_run=dry_run) if work else job.Undone()
    if work and undone.moved:
        show_moves([(work.name, one) for one in undone.moved], output)
    elif work and undone.rules and output == Format.JSONL:
        print_rows(rule_row(rule, work.name) for rule in undone.rules)
    elif undone.rules:
        verb = (
            ("Would restore" if dry_run else "Restored")
            if undone.restored
            else "Would take back"
            if dry_run
            else "Taken back"
        )
        print_lines((f"{verb}: {describe_rule(rule)}." for rule in undone.rules), "")
    else:
        print(nothing, file=sys.stdout if output == Format.TABLE else sys.stderr)
