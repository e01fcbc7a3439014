from typing import Annotated

import typer

from mailaudit.cli.options import DryRun, OutputFormat, Scope
from mailaudit.cli.output import Format
from mailaudit.cli.shared import Yes, ask_if_large, fail_unless_all_moved, show_moves
from mailaudit.plans.apply import apply_plan
from mailaudit.plans.move import plan_merge
from mailaudit.plans.plan import PlanState
from mailaudit.plans.terminal import describe_batch
from mailaudit.views.plain import counted, one_line


def merge(
    scope: Scope,
    source: Annotated[str, typer.Argument(metavar="FOLDER", help="The folder to empty.")],
    target: Annotated[str, typer.Argument(metavar="INTO", help="The folder that takes its mail.")],
    output: OutputFormat = Format.TABLE,
    dry_run: DryRun = False,
    yes: Yes = False,
) -> None:
    work = scope.only_workspace()
    plan = plan_merge(work, source, target)
    ask_if_large(lambda: len(plan.ticked), yes=yes or dry_run or plan.state == PlanState.CUT_OFF)
    moves = apply_plan(work, plan.number, dry_run=dry_run)
    if output == Format.JSONL:
        show_moves(moves, output)
        return
    if dry_run and (planned := [moved for moved in moves if not moved.problem]):
        route = f"{planned[0].source} → {planned[0].target}"
        print(one_line(f"Would move {counted(len(planned), 'message')}: {route}. This is plan {plan.number}."))
    print("\n".join(describe_batch([moved for moved in moves if moved.problem or not dry_run])))
    fail_unless_all_moved(moves)
    if moves and not dry_run:
        print(one_line(f"{moves[0].source} itself stays: delete it in your mail client, and change any filter for it."))
