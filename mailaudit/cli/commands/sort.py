from functools import partial
from typing import Annotated

import typer

from mailaudit.cli.options import Scope, only_one
from mailaudit.cli.output import Format, print_view
from mailaudit.cli.plans import PlanOptions, print_next_steps, run_plan
from mailaudit.cli.questions import ask, spot_check
from mailaudit.cli.shared import catch_up, choose
from mailaudit.errors import UsageError
from mailaudit.filing.sort import plan_sort, sort_job
from mailaudit.filing.terminal import describe_estimate, sort_view

MOST_QUESTIONS = 200


def sort(
    scope: Scope,
    asked: PlanOptions,
    folder: Annotated[str | None, typer.Argument(metavar="[FOLDER]", help="By default the inbox.")] = None,
    bar: Annotated[
        float | None, typer.Option(min=0.01, max=1, help="Instead of the sure ones, all with this confidence.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every message.")] = False,
    questions: Annotated[
        int | None,
        typer.Option(min=1, max=MOST_QUESTIONS, metavar="N", help="Ask about up to N messages that stand for groups."),
    ] = None,
    check: Annotated[bool, typer.Option("--check", help="Look at a few random messages of the last plan.")] = False,
) -> None:
    if check and asked.output == Format.JSONL:
        raise UsageError("--check asks you about each message, so it has no rows. Leave --format out.")
    if not questions:
        view = partial(sort_view, everything=everything)
        run_plan(scope, asked, sort_job(folder, bar), view, spot_check if check else None)
        return
    if check or asked != PlanOptions(asked.output):
        raise UsageError("--questions changes and applies no plan. Answer them first, and then use the other options.")
    catch_up(work := only_one(scope.workspaces()))
    if (standing := ask(work, folder, questions, asked.output)) and standing.answers:
        plan = plan_sort(work, folder, bar or standing.bar, edited=True)
        print_view(sort_view(plan, everything=everything))
        if plan.spot_check and choose({"y": "yes", "q": "not now"}, "Check a few of them now?") == "y":
            print(describe_estimate(plan := spot_check(work, plan)))
        print_next_steps(work, plan)
