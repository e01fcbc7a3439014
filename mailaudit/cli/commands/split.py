from typing import Annotated

import typer

from mailaudit.cli.options import Scope
from mailaudit.cli.plans import PlanOptions, run_plan
from mailaudit.organise.propose import organise_job
from mailaudit.organise.terminal import proposals_view


def split(
    scope: Scope,
    asked: PlanOptions,
    folder: Annotated[str, typer.Argument(metavar="FOLDER", help="The folder that has grown too mixed.")],
) -> None:
    run_plan(scope, asked, organise_job(folder, split=True), proposals_view)
