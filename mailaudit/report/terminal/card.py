"""The report card."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Column
from rich.text import Text

from mailaudit.report.card import Card
from mailaudit.report.plain import counted, percent
from mailaudit.report.terminal.cells import cell, table


def card_view(card: Card) -> Iterator[RenderableType]:
    yield cell(
        f"{card.account}: {counted(card.messages, 'filed message')}, {counted(card.findings, 'finding')} as it stands."
    )
    sections = {
        f"Suggestions: your latest {card.replayed:,} messages, replayed by date": card.suggestion_marks(),
        "The audit: faults planted in memory": card.audit_marks(),
    }
    for heading, marks in sections.items():
        yield from ("", Text(heading, "bold"))
        yield from (f"{percent(share):>6}  {label}" for label, share in marks.items())
    if weak := card.weak_folders():
        view = table("Folder", Column("Replayed", justify="right"), Column("Right", justify="right"), "Often taken for")
        for mark in weak:
            view.add_row(cell(mark.folder), str(mark.replayed), percent(mark.top1), cell(mark.mistaken_for or ""))
        yield from ("", Text("Where it is weak", "bold"), view)
