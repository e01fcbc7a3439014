from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows, print_view
from mailaudit.cli.shared import catch_up


def outliers(
    folder: str,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 20,
    everything: Annotated[bool, typer.Option("--all", help="List every message of the folder.")] = False,
) -> None:
    """Sync, then list what fits least within one folder, with the words that its topics do not explain."""
    from mailaudit.jobs.audit import outliers as job
    from mailaudit.report.rows import outlier_row
    from mailaudit.report.terminal.audit import outliers_table

    catch_up(work := options.only_one(options.workspaces(config, state, account, mailbox)))
    found = job.outliers(work, folder, None if everything else limit)
    if output == Format.JSONL:
        print_rows(outlier_row(one, work.name) for one in found)
    else:
        print_view([outliers_table(found)])
