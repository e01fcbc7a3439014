"""One message, as it was read."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import computed_field
from rich.console import RenderableType
from rich.panel import Panel
from rich.table import Column, Table
from rich.text import Text

from mailaudit.mail.message import Message
from mailaudit.views.cells import cell
from mailaudit.views.plain import inert
from mailaudit.views.row import AboutMail, TextOrNull, as_datetime, described

# So that the finding and its keys stay on one screen.
START_LINES, START_CHARS = 10, 700


@dataclass(frozen=True)
class ReadMessage(AboutMail):
    text: str
    problem: Annotated[TextOrNull, described("Why it was read only in part")]

    @computed_field
    def to(self) -> list[str]:
        return list(self.envelope.recipients)

    @computed_field
    def references(self) -> list[str]:
        return list(self.envelope.references)

    @computed_field
    def list_id(self) -> str:
        return self.envelope.list_id

    @computed_field
    def attachments(self) -> list[str]:
        return list(self.envelope.attachments)


def text_view(message: Message, *, whole: bool) -> Iterator[RenderableType]:
    """In a frame, so that no line of it can pass for mailaudit's own."""
    text = inert(message.text).strip()
    start = _start_of(text)
    shown = Text(text if whole or start == text else f"{start} …") if text else Text("It has no text.", "italic")
    if message.envelope.attachments:
        shown += Text("\n") + cell(f"Attached: {', '.join(message.envelope.attachments)}", "dim")
    title = cell(message.envelope.subject[:60] or "(no subject)")
    yield Panel(shown, title=title, title_align="left", border_style="dim", expand=False)


def is_long(message: Message) -> bool:
    return _start_of(text := inert(message.text).strip()) != text


def _start_of(text: str) -> str:
    return "\n".join(text[:START_CHARS].split("\n")[:START_LINES]).rstrip()


def message_view(message: Message, file: str) -> Iterator[RenderableType]:
    envelope = message.envelope
    fields = {
        "File": file,
        "ID": envelope.id,
        "Subject": envelope.subject,
        "From": envelope.author,
        "To": ", ".join(envelope.recipients),
        "Date": "" if envelope.sent is None else as_datetime(envelope.sent).isoformat(),
        "Message-ID": envelope.message_id,
        "References": " ".join(envelope.references),
        "List": envelope.list_id,
        "Attachments": ", ".join(envelope.attachments),
        "Read in part": message.problem,
    }
    grid = Table.grid(Column(style="bold", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for name, value in fields.items():
        if value:
            grid.add_row(name, cell(value))
    yield from (grid, "", Text(inert(message.text)), "")
