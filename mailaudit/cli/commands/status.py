import time

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows
from mailaudit.errors import UsageError
from mailaudit.report.plain import status_text


def status(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Show how each account is doing. Exits 1 if anything needs attention."""
    from mailaudit.jobs.admin import status as job
    from mailaudit.report.rows import health_row

    try:
        settings = options.read_config(config, mailbox)
    except UsageError as error:
        raise UsageError(f"{error}{job.on_the_last_good_settings(options.state_dir(state))}") from None
    statuses = job.checked_statuses(options.workspaces(config, state, account, mailbox), settings.schedule)
    if not mailbox:
        statuses[-1].advice += job.former_accounts(options.workspaces(config, state, None, None))
    if output == Format.JSONL:
        print_rows(map(health_row, statuses))
    else:
        for one in statuses:
            print(status_text(one, time.time()))
    if any(one.problems for one in statuses):
        raise typer.Exit(1)
