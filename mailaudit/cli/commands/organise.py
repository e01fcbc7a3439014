from typing import Annotated

import typer

from mailaudit.cli.options import Scope
from mailaudit.cli.plans import PlanOptions, run_plan
from mailaudit.organise.propose import organise_job
from mailaudit.organise.terminal import proposals_view


def organise(
    scope: Scope,
    asked: PlanOptions,
    folder: Annotated[
        str | None, typer.Argument(metavar="[FOLDER]", help="By default the archives and the inbox.")
    ] = None,
) -> None:
    run_plan(scope, asked, organise_job(folder), proposals_view)
