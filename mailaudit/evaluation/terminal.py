"""The report card."""

from collections.abc import Iterator, Mapping

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from mailaudit.evaluation.card import Card
from mailaudit.evaluation.verdicts import Grade, rulings
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import as_percent, counted

_COLOURS = {Grade.YES: "green", Grade.PARTLY: "yellow", Grade.NO: "red", Grade.UNKNOWN: "dim"}


def card_view(card: Card) -> Iterator[RenderableType]:
    yield cell(
        f"{card.account}: {counted(card.messages, 'filed message')}. Out of place: {card.findings:,}, counting each "
        "message of a thread, and none of a mishap."
    )
    verdicts = Table.grid(Column(), Column(overflow="fold"), padding=(0, 1))
    for ruling in rulings(card):
        verdicts.add_row(
            Text(ruling.sign, _COLOURS[ruling.grade]), cell(ruling.verdict, "bold") + " " + cell(ruling.because)
        )
    yield from ("", verdicts)
    yield from _marks(
        f"On your real filing: your latest {counted(card.replayed, 'message')}, replayed by date",
        card.suggestion_marks() | card.answer_marks(),
    )
    if weak := card.weak_folders()[:12]:
        view = table("Folder", Column("Replayed", justify="right"), Column("Right", justify="right"), "Often taken for")
        for mark in weak:
            view.add_row(cell(mark.folder), str(mark.replayed), as_percent(mark.top1), cell(mark.mistaken_for or ""))
        yield from ("", view)
    yield from _marks("On faults planted in memory: a test, and not your own slips", card.audit_marks())


def _marks(heading: str, marks: Mapping[str, float | None]) -> Iterator[RenderableType]:
    yield from ("", Text(heading, "bold"))
    yield from (f"{as_percent(share):>6}  {label}" for label, share in marks.items())
