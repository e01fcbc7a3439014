"""An outline, and the mail of one proposal."""

from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.table import Column
from rich.text import Text

from mailaudit.domain import Outline, ProposedFolder
from mailaudit.report.organising import examples_of
from mailaudit.report.plain import counted, day, one_line
from mailaudit.report.terminal.cells import cell, table

MOST_NAMED = 3


def outline_view(outline: Outline) -> Iterator[RenderableType]:
    others = len(outline.folders[MOST_NAMED:])
    where = ", ".join(outline.folders[:MOST_NAMED]) + f" and {others} more" * bool(others)
    heap, placed = (
        f"{where}: {counted(outline.messages, 'message')}.",
        sum(len(one.ticked) for one in outline.proposals),
    )
    if not outline.proposals:
        why = "No proposal is left." if outline.is_edited else "Too few of them go together to make a folder."
        yield cell(f"{heap} {why}")
        return
    new = sum(not one.exists for one in outline.proposals)
    into = (
        f"{counted(len(outline.proposals), 'folder')}, {'all' if new == len(outline.proposals) else new or 'none'} new"
    )
    yield cell(f"{heap} {placed:,} would go into {into}; the rest would stay.", "bold")
    yield cell(f"Unread among them: {sum(one.unread for one in outline.proposals):,}.")
    view = table(
        Column("No.", justify="right"),
        Column("Folder", overflow="fold", ratio=1),
        Column("Mail", justify="right"),
        Column("Why, and examples", ratio=3),
        expand=True,
    )
    for one in outline.proposals:
        subjects = (_line(f"· {example.subject or '(no subject)'}") for example in examples_of(one))
        name = Text.assemble(cell(one.name, "green"), " (exists)" * one.exists)
        view.add_row(str(one.number), name, f"{len(one.ticked):,}", Group(cell(one.why), *subjects))
    yield from ("", view, "")


def members_view(proposal: ProposedFolder) -> Iterator[RenderableType]:
    yield cell(f"{proposal.number}. {proposal.name}: {proposal.why}", "bold")
    view = table(
        Column("", width=3),
        Column("ID", width=12),
        Column("Date", width=10),
        Column("From", no_wrap=True, ratio=1),
        Column("Subject", no_wrap=True, ratio=2),
        expand=True,
    )
    for member in proposal.members:
        one, tick = member.envelope, cell("[x]" if member.ticked else "[ ]")
        view.add_row(tick, one.id, day(one.sent), cell(one.sender_name or one.sender), cell(one.subject))
    yield from (view, "")


def _line(text: str) -> Text:
    return Text(one_line(text), "dim", no_wrap=True, overflow="ellipsis")
