"""Where one message belongs, for a terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.console import RenderableType
from rich.text import Text

from mailaudit.model.suggestion import Reason, Suggestion
from mailaudit.model.terminal import suggestions_table
from mailaudit.views.cells import cell


def suggestions_view(subject: str, row: Mapping[str, Any]) -> Iterator[RenderableType]:
    yield Text.assemble(
        cell(subject or "(no subject)", "bold"), "  ", cell("" if row["file"] == "-" else row["file"], "dim")
    )
    suggestions = [
        Suggestion(
            suggestion["folder"],
            suggestion["confidence"],
            Reason((suggestion["reason"] or "",), (), tuple(suggestion["phrases"])),
            suggestion["sure"],
        )
        for suggestion in row["suggestions"]
    ]
    yield from (suggestions_table(suggestions, row["leave"]), "")
