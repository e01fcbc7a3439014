from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, StateDir
from mailaudit.errors import UsageError
from mailaudit.report.plain import one_line


def erase(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Remove an account's stored mail, answers, history and secret. The mail itself is not touched."""
    from mailaudit.jobs.admin import erase as job

    former = job.former_account(options.state_dir(state), account or "")
    try:
        work = options.only_one(options.workspaces(config, state, account, mailbox))
    except UsageError:
        if former is None:
            raise
        work = former
    if not yes:
        typer.confirm(
            one_line(f"Erase all that mailaudit has stored for {work.name}, with your answers?"), abort=True, err=True
        )
    secret = job.erase(work)
    print(
        one_line(f"Erased the state{' and the secret' * secret} of {work.name}. The configuration file is as it was.")
    )
