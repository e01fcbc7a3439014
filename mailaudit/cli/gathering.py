"""What `find --into` and `rules gather` share: showing and applying their plan."""

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli.output import Format, print_rows, print_view
from mailaudit.cli.shared import ask_if_large, fail_unless_all_moved
from mailaudit.find.rows import as_found
from mailaudit.plans.apply import apply_plan
from mailaudit.plans.plan import Plan
from mailaudit.plans.terminal import describe_batch, gathering_view
from mailaudit.views.row import as_row

IN_A_TABLE = 50
_NEXT = "Nothing was moved. `mailaudit apply {}` moves this mail, and one `mailaudit undo` puts it back."


def show_gathering(work: Workspace, plan: Plan, output: Format, limit: int | None, *, apply: bool, yes: bool) -> None:
    entries, moves = list(plan.entries), []
    if output == Format.TABLE:
        print_view(gathering_view(plan, limit or IN_A_TABLE))
    if apply and plan.ticked:
        ask_if_large(lambda: len(plan.ticked), yes=yes)
        moves = apply_plan(work, plan.number, revision=plan.revision)
    if output == Format.JSONL:
        outcomes = {moved.envelope.id: {"batch": moved.batch, "problem": moved.problem or None} for moved in moves}
        with work.store() as store, store.transaction(write=False):
            found = as_found(store, [entry.message for entry in entries])
        print_rows(
            as_row(row)
            | as_row(entry)
            | {"source": entry.folder, "target": entry.suggested}
            | outcomes.get(entry.envelope.id, {"batch": None, "problem": None})
            for row, entry in zip(found, entries, strict=True)
        )
    elif apply:
        print("\n".join(describe_batch(moves)))
    elif plan.ticked:
        can_move = work.account.takes_changes
        print(_NEXT.format(plan.number) if can_move else "Nothing was moved: this mail on disk is only read.")
    fail_unless_all_moved(moves)
