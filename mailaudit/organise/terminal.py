"""A plan to organise or split, for a terminal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Column
from rich.text import Text

from mailaudit.plans.plan import Plan
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import counted, one_line

MOST_NAMED = 3


def proposals_view(plan: Plan) -> Iterator[RenderableType]:
    others = len(plan.folders[MOST_NAMED:])
    where = ", ".join(plan.folders[:MOST_NAMED]) + f" and {others} more" * bool(others)
    heap, placed = (
        f"{where}: {counted(plan.messages, 'message')}.",
        sum(len(proposal.ticked) for proposal in plan.proposals),
    )
    if not plan.proposals:
        why = "No proposal is left." if plan.edited else "Too few of them go together to make a folder."
        yield cell(f"{heap} {why}")
        return
    new = sum(not proposal.exists for proposal in plan.proposals)
    into = f"{counted(len(plan.proposals), 'folder')}, {'all' if new == len(plan.proposals) else new or 'none'} new"
    yield cell(f"{heap} {placed:,} would go into {into}; the rest would stay.", "bold")
    yield cell(f"Unread among them: {sum(proposal.unread for proposal in plan.proposals):,}.")
    view = table(
        Column("No.", justify="right"),
        Column("Folder", overflow="fold", ratio=1),
        Column("Mail", justify="right"),
        Column("Why, and examples", ratio=3),
        expand=True,
    )
    for group in plan.proposals:
        subjects = (_line(f"· {example.subject or '(no subject)'}") for example in group.examples)
        name = Text.assemble(cell(group.name, "green"), " (exists)" * group.exists)
        view.add_row(
            str(group.number),
            name,
            f"{len(group.ticked):,}",
            Group(cell(group.why), *subjects),
        )
    yield from ("", view, "")


def _line(text: str) -> Text:
    return Text(one_line(text), "dim", no_wrap=True, overflow="ellipsis")
