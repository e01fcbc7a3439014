from dataclasses import replace
from typing import Annotated

import typer

from mailaudit.admin import erase as job
from mailaudit.cli.options import Scope
from mailaudit.errors import UsageError
from mailaudit.views.plain import one_line


def erase(
    scope: Scope,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    directory = scope.state_dir
    try:
        works = replace(scope, account=None).workspaces()
    except UsageError:
        works = []
    former = job.of_former_account(directory, scope.account, works) if scope.account else None
    erasure = former or job.of_workspace(scope.only_workspace())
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
