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

    directory = options.state_dir(state)
    try:
        works = options.workspaces(config, state, None, mailbox)
    except UsageError:
        works = []
    former = job.of_former_account(directory, account, works) if account else None
    erasure = former or job.of_workspace(options.only_one(options.workspaces(config, state, account, mailbox)))
    copies = [name for name in erasure.stored if name != erasure.name]
    what = erasure.name + f" (also stored as {', '.join(copies)})" * bool(copies)
    if not yes:
        typer.confirm(
            one_line(f"Erase all that mailaudit has stored for {what}, with your answers?"), abort=True, err=True
        )
    secret = job.erase(erasure)
    print(one_line(f"Erased the state{' and the secret' * secret} of {what}. The configuration file is as it was."))
    for work in (work for work in works if work.name == erasure.name):
        for news in job.still_stored(work):
            print(one_line(news))
