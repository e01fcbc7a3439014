import time

import typer

from mailaudit.admin import status as job
from mailaudit.admin.health import status_text
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_rows
from mailaudit.errors import UsageError


def status(
    scope: Scope,
    output: OutputFormat = Format.TABLE,
) -> None:
    try:
        settings = scope.settings()
    except UsageError as error:
        raise UsageError(f"{error}{job.on_the_last_good_settings(scope.state_dir)}") from None
    statuses = job.checked_statuses(scope.workspaces(), settings.schedule)
    if not scope.mailbox:
        statuses[-1].advice += job.former_accounts(Scope(scope.config, scope.state).workspaces())
    if output == Format.JSONL:
        print_rows(statuses)
    else:
        for health in statuses:
            print(status_text(health, time.time()))
    if any(status.problems for status in statuses):
        raise typer.Exit(1)
