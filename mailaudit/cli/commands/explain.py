from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows, print_view


def explain(
    id_: Annotated[str, typer.Argument(metavar="ID")],
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Show why a message is, or is not, a finding."""
    from mailaudit.jobs.answers.lookup import locate
    from mailaudit.jobs.audit import explain as job
    from mailaudit.report.rows import explained_row
    from mailaudit.report.terminal.reasons import explanation_view

    work, number = locate(options.workspaces(config, state, account, mailbox), id_)
    explanation = job.explain(work, number)
    if output == Format.JSONL:
        print_rows([explained_row(explanation, work.name)])
    else:
        print_view(explanation_view(explanation))
