from typing import Annotated

import typer

from mailaudit.cli.options import DryRun, OutputFormat, Scope
from mailaudit.cli.output import Format
from mailaudit.cli.plans import apply_and_show
from mailaudit.cli.shared import Yes
from mailaudit.plans.stored import account_of


def apply(
    scope: Scope,
    plan: Annotated[int, typer.Argument(metavar="PLAN", min=1, max=10**17, help="Its number, as it was shown.")],
    output: OutputFormat = Format.TABLE,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    apply_and_show(account_of(scope.workspaces(), plan), plan, output, dry_run=dry_run, yes=yes)
