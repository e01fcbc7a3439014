from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli import options
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_heading, print_rows, print_view
from mailaudit.plans import history as job
from mailaudit.plans.history_terminal import history_table


def history(
    scope: Scope,
    output: OutputFormat = Format.TABLE,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many batches to list.")] = 30,
    everything: Annotated[bool, typer.Option("--all", help="Also list the arrivals of new mail.")] = False,
) -> None:

    works = scope.workspaces()

    def show(work: Workspace) -> None:
        batches = job.history(work, limit, arrivals=everything)
        if output == Format.JSONL:
            print_rows(batches)
        else:
            print_heading(work.name, works)
            print_view([history_table(batches) if batches else "Nothing has changed since the first sync."])

    options.for_each(works, show)
