from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_heading, print_rows, print_view

if TYPE_CHECKING:
    from mailaudit.jobs.workspace import Workspace


def history(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    limit: Annotated[int, typer.Option(min=1, max=100_000, help="How many batches to list.")] = 30,
    everything: Annotated[bool, typer.Option("--all", help="Also list the arrivals of new mail.")] = False,
) -> None:
    """List who changed what, as of the last sync. `undo --batch N` takes a batch back."""
    from mailaudit.jobs.moves import history as job
    from mailaudit.report.rows import batch_row
    from mailaudit.report.terminal.history import history_table

    works = options.workspaces(config, state, account, mailbox)

    def show(work: "Workspace") -> None:
        batches = job.history(work, limit, arrivals=everything)
        if output == Format.JSONL:
            print_rows(batch_row(one, work.name) for one in batches)
        else:
            print_heading(work.name, works)
            print_view([history_table(batches) if batches else "Nothing has changed since the first sync."])

    options.for_each(works, show)
