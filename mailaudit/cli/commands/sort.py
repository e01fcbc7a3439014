from functools import partial
from typing import Annotated

import typer

from mailaudit.cli.options import Scope
from mailaudit.cli.plans import PlanOptions, run_plan
from mailaudit.filing.sort import sort_job
from mailaudit.filing.terminal import sort_view


def sort(
    scope: Scope,
    asked: PlanOptions,
    folder: Annotated[str | None, typer.Argument(metavar="[FOLDER]", help="By default the inbox.")] = None,
    bar: Annotated[
        float | None, typer.Option(min=0.01, max=1, help="Instead of the sure ones, all with this confidence.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every message.")] = False,
) -> None:
    run_plan(scope, asked, sort_job(folder, bar), partial(sort_view, everything=everything))
