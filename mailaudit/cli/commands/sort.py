from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_heading, print_rows, print_view
from mailaudit.cli.shared import Yes, ask_if_large, catch_up, fail_unless_all_moved
from mailaudit.report.lines import describe_batch

if TYPE_CHECKING:
    from mailaudit.domain import Moved, SortPlan
    from mailaudit.jobs.workspace import Workspace


def sort(
    folder: Annotated[str | None, typer.Argument(metavar="[FOLDER]", help="By default the inbox.")] = None,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    apply: Annotated[bool, typer.Option("--apply", help="Move the sure ones, as one batch.")] = False,
    bar: Annotated[
        float | None, typer.Option(min=0.01, max=1, help="Instead of the sure ones, all with this confidence.")
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="List every message.")] = False,
    yes: Yes = False,
) -> None:
    """Sync, then show where the mail of a folder belongs. Nothing moves without --apply."""
    from mailaudit.jobs.filing.apply import apply_sort
    from mailaudit.jobs.filing.plan import plan_sort
    from mailaudit.jobs.moves.unfinished import order_of, was_cut_off
    from mailaudit.report.terminal.sorting import plan_view

    works = options.workspaces(config, state, account, mailbox)

    def sort_one(work: "Workspace") -> None:
        if apply:
            work.check_takes_changes()
        catch_up(work)
        plan = plan_sort(work, folder)
        if output == Format.TABLE:
            print_heading(work.name, works)
            print_view(plan_view(plan, bar, everything=everything))
        order = order_of("sort", plan.folder, bar)
        ask_if_large(lambda: len(plan.chosen(bar)), yes=yes or not apply or was_cut_off(work, order))
        moves = apply_sort(work, plan.folder, plan.chosen(bar), order) if apply else []
        if output == Format.JSONL:
            _print_rows(plan, work.name, moves if apply else None)
        elif apply:
            print("\n".join(describe_batch(moves)))
        elif plan.chosen(bar or 0.5):
            print("Nothing was moved. With --apply it is, and one `mailaudit undo` puts all back.")
        fail_unless_all_moved(moves)

    options.for_each([options.only_one(works)] if apply else works, sort_one)


def _print_rows(plan: "SortPlan", account: str, moves: "list[Moved] | None") -> None:
    from mailaudit.report.sorting import sorted_row

    outcomes = {one.envelope.id: {"batch": one.batch, "problem": one.problem or None} for one in moves or ()}
    unmoved = {} if moves is None else {"batch": None, "problem": None}
    print_rows(
        {**sorted_row(one, plan.folder, account), **outcomes.get(one.envelope.id, unmoved)} for one in plan.sortings
    )
