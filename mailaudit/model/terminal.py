"""Suggestions, for a terminal."""

from collections.abc import Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from mailaudit.model.suggestion import Suggestion
from mailaudit.views.cells import cell
from mailaudit.views.plain import confidence

LEAVE_SHOWN_FROM = 0.1


def suggestions_table(suggestions: Sequence[Suggestion], leave: float | None) -> RenderableType:
    grid = Table.grid(
        Column(justify="right"), Column(overflow="fold", max_width=36), Column(overflow="fold"), padding=(0, 2)
    )
    rows = []
    for suggestion in suggestions:
        lines = [cell(fact) for fact in suggestion.reason.facts[:4]]
        lines += [cell(f"Phrases: {', '.join(suggestion.reason.phrases)}", "dim")] if suggestion.reason.phrases else []
        rows.append(
            (
                suggestion.confidence,
                cell(suggestion.folder, "green") + Text(" (sure)" * suggestion.sure, "bold"),
                Text("\n").join(lines),
            )
        )
    if leave and leave >= LEAVE_SHOWN_FROM:
        rows.append((leave, Text("Leave it", "italic"), Text("It may belong in none of your folders.")))
    for chance, folder, why in sorted(rows, key=lambda row: -row[0]):
        grid.add_row(confidence(chance), folder, why)
    return Padding(grid, (0, 0, 0, 2), expand=False)
