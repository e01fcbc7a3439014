from collections.abc import Sequence
from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli import options
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_heading, print_rows, print_view
from mailaudit.errors import UsageError
from mailaudit.plans import history as job
from mailaudit.plans.history_terminal import history_table, messages_table


def history(
    scope: Scope,
    output: OutputFormat = Format.TABLE,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many batches to list.")] = 30,
    everything: Annotated[bool, typer.Option("--all", help="Also list the arrivals of new mail.")] = False,
    batch: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=(1 << 63) - 1, help="List the messages of this batch.")
    ] = None,
) -> None:
    works = scope.workspaces()
    if batch:
        _show_batch(works, batch, output)
        return

    def show(work: Workspace) -> None:
        batches = job.history(work, limit, arrivals=everything)
        if output == Format.JSONL:
            print_rows(batches)
        else:
            print_heading(work.name, works)
            print_view([history_table(batches) if batches else "Nothing has changed since the first sync."])

    options.for_each(works, show)


def _show_batch(works: Sequence[Workspace], batch: int, output: Format) -> None:
    found = {work.name: rows for work in works if (rows := job.messages_of(work, batch)) is not None}
    if not found:
        raise UsageError(f"There is no batch {batch}. `mailaudit history` lists them.")
    for name, rows in found.items():
        if output == Format.JSONL:
            print_rows(rows)
        else:
            print_heading(name, works)
            print_view([messages_table(rows) if rows else f"Batch {batch} holds no message."])
