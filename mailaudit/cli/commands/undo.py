import sys
from typing import Annotated

import typer

from mailaudit.cli.ids import Ids, ids_of
from mailaudit.cli.options import DryRun, OutputFormat, Scope
from mailaudit.cli.output import Format, print_lines, print_rows
from mailaudit.cli.shared import Yes, ask_if_large, movable, show_moves
from mailaudit.findings.answer import describe_answer
from mailaudit.plans import undo as job
from mailaudit.plans.history import undoable_moves
from mailaudit.plans.terminal import describe_move
from mailaudit.views.plain import moment, one_line


def undo(
    scope: Scope,
    ids: Ids = None,
    output: OutputFormat = Format.TABLE,
    batch: Annotated[
        int | None, typer.Option(metavar="N", help="Any moves, deletions, answers or rules, by batch in `history`.")
    ] = None,
    listing: Annotated[bool, typer.Option("--list", help="Show the moves that can be undone.")] = False,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    works, nothing = scope.workspaces(), "There is no move to undo."
    if listing and output == Format.JSONL:
        print_rows(undoable_moves(works))
        return
    if listing:
        made = undoable_moves(works)
        print_lines(
            (f"{moment(moved.at)}  {moved.account}, batch {moved.batch}: {describe_move(moved)}" for moved in made),
            nothing,
        )
        return
    ids = ids_of(works, ids)
    work = job.account_to_undo(works, ids, batch)
    if work:
        ask_if_large(lambda: movable(job.undo(work, ids, batch, dry_run=True).moved), yes=yes or dry_run)
    undone = job.undo(work, ids, batch, dry_run=dry_run) if work else job.Undone()
    if work and undone.moved:
        show_moves(undone.moved, output)
    elif work and undone.answers and output == Format.JSONL:
        print_rows(undone.answers)
    elif undone.answers:
        verb = (
            ("Would restore" if dry_run else "Restored")
            if undone.restored
            else "Would take back"
            if dry_run
            else "Taken back"
        )
        print_lines((f"{verb}: {describe_answer(answer)}." for answer in undone.answers), "")
    elif undone.rules:
        print("\n".join(map(one_line, undone.rules)), file=sys.stdout if output == Format.TABLE else sys.stderr)
    elif not undone.has_folders:
        print(nothing, file=sys.stdout if output == Format.TABLE else sys.stderr)
