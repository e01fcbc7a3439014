"""What sort, organise and split share: showing, editing and applying a stored plan."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import typer
from rich.console import RenderableType

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli.options import OutputFormat, Scope, for_each, only_one
from mailaudit.cli.output import Format, print_heading, print_rows, print_view
from mailaudit.cli.shared import Yes, ask_if_large, catch_up, fail_unless_all_moved, movable, show_moves
from mailaudit.errors import UsageError
from mailaudit.plans.apply import AppliedAlready, apply_plan
from mailaudit.plans.current import Job, current_plan
from mailaudit.plans.edit import Edits, group_of
from mailaudit.plans.moved import Moved
from mailaudit.plans.plan import Entry, Plan, PlanKind, PlanState
from mailaudit.plans.stored import load
from mailaudit.plans.terminal import describe_batch, entries_view
from mailaudit.views.row import as_row

log = logging.getLogger(__name__)

Several = list[str] | None
_NEXT = """This is plan {plan}, and nothing was moved. Go on with the same command, and:
  --show 3           to list a proposal's mail, and --untick ID to leave a message
  --rename 3=NAME    --merge 3,4    --drop 5,6    --only 1,2
`mailaudit apply {plan}` moves exactly this mail, and one `mailaudit undo` puts it all back."""


@dataclass(frozen=True)
class PlanOptions:
    output: OutputFormat = Format.TABLE
    show: Annotated[Several, typer.Option(metavar="N,...", help="List the mail of these proposals.")] = None
    rename: Annotated[Several, typer.Option(metavar="N=NAME", help="Another name, or a folder that exists.")] = None
    merge: Annotated[Several, typer.Option(metavar="N,M,...", help="Make these one, named as the first.")] = None
    drop: Annotated[Several, typer.Option(metavar="N,...", help="Leave the mail of these where it is.")] = None
    only: Annotated[Several, typer.Option(metavar="N,...", help="Drop all others.")] = None
    untick: Annotated[Several, typer.Option(metavar="ID,...", help="Leave these messages where they are.")] = None
    tick: Annotated[Several, typer.Option(metavar="ID,...", help="Take these messages after all.")] = None
    again: Annotated[bool, typer.Option("--again", help="Set your edits aside, and make a new plan.")] = False
    apply: Annotated[
        bool, typer.Option("--apply", help="Carry out the plan that was last shown, or else a new one, as one batch.")
    ] = False
    yes: Yes = False

    def edits(self) -> Edits:
        if not all("=" in renaming for renaming in self.rename or ()):
            raise UsageError("--rename takes a proposal's number and its new name, as in --rename 3=Taxes.")
        groups = [_numbers([numbers]) for numbers in self.merge or ()]
        if any(len(set(group)) < 2 for group in groups):
            raise UsageError("--merge takes the numbers of two or more proposals, as in --merge 3,4.")
        names = {_number(number): name for number, name in (renaming.split("=", 1) for renaming in self.rename or ())}
        return Edits(names, groups, _numbers(self.drop), _numbers(self.only), _listed(self.untick), _listed(self.tick))


def run_plan(
    scope: Scope,
    asked: PlanOptions,
    job: Job,
    view: Callable[[Plan], Iterable[RenderableType]],
    check: Callable[[Workspace, Plan], Plan] | None = None,
) -> None:
    """check: is given the plan that was last shown, before anything is applied."""
    edits, shown, works = asked.edits(), _numbers(asked.show), scope.workspaces()
    if asked.again and (edits or shown or check):
        raise UsageError("--again numbers the proposals anew. Use it alone, and look at them first.")

    def run(work: Workspace) -> None:
        if asked.apply:
            work.check_takes_changes()
        if not (edits or shown or check):
            catch_up(work)
        showing = bool(shown or check)
        plan, only = current_plan(work, job, edits, applying=asked.apply, showing=showing, again=asked.again)
        plan = check(work, plan) if check else plan
        groups = [group_of(plan, number) for number in shown]
        if asked.output == Format.TABLE:
            print_heading(work.name, works)
            print_view([part for group in groups for part in entries_view(group)] or view(plan))
        moves = None
        if asked.apply:
            ask_if_large(lambda: len(plan.ticked), yes=asked.yes or plan.state == PlanState.CUT_OFF)
            moves = _applied(work, plan, only) if plan.proposals else []
        if asked.output == Format.JSONL:
            print_rows(_rows(plan, shown, moves))
        elif moves is not None:
            print("\n".join(describe_batch(moves)))
        elif not shown:
            print_next_steps(work, plan)
        fail_unless_all_moved(moves or ())

    for_each([only_one(works)] if edits or shown or check or asked.apply else works, run)


def print_next_steps(work: Workspace, plan: Plan) -> None:
    if plan.ticked or plan.targets:
        can_move = work.account.takes_changes
        print(_NEXT.format(plan=plan.number) if can_move else "Nothing was moved: this mail on disk is only read.")


def apply_and_show(work: Workspace, number: int, output: Format, *, dry_run: bool, yes: bool) -> None:
    with work.store() as store:
        plan = load(store, number)
    ask_if_large(lambda: movable(_applied(work, plan, dry_run=True)), yes=yes or dry_run)
    show_moves(_applied(work, plan, dry_run=dry_run), output)


def _applied(work: Workspace, plan: Plan, only: Sequence[str] | None = None, *, dry_run: bool = False) -> list[Moved]:
    try:
        return apply_plan(work, plan.number, only, revision=plan.revision, dry_run=dry_run)
    except AppliedAlready as news:
        log.info("%s", news)
        return []


def _rows(plan: Plan, shown: Sequence[int], moves: Sequence[Moved] | None) -> Iterator[dict[str, Any]]:
    """A plan to sort has a row for each message, and any other one for each proposal."""
    outcomes = {moved.envelope.id: {"batch": moved.batch, "problem": moved.problem or None} for moved in moves or ()}
    unmoved = {} if moves is None else {"batch": None, "problem": None}

    def row_of(entry: Entry) -> dict[str, Any]:
        return as_row(entry) | outcomes.get(entry.envelope.id, unmoved)

    if plan.kind == PlanKind.SORT:
        yield from (row_of(entry) for entry in plan.surest_first() if not shown or entry.proposal in shown)
        return
    for group in [group_of(plan, number) for number in shown] or plan.proposals:
        messages = list(map(row_of, group.ticked))
        yield {"account": plan.account, "plan": plan.number, **as_row(group), "messages": messages}


def _numbers(values: Several) -> list[int]:
    return [_number(word) for value in values or () for word in _listed([value]) or [value]]


def _listed(values: Several) -> list[str]:
    return [word for value in values or () for word in value.replace(",", " ").split()]


def _number(text: str) -> int:
    if not (text.strip().isdecimal() and len(text) < 10):
        raise UsageError(f"{text!r} is no number. Name a proposal by the number in its first column.")
    return int(text)
