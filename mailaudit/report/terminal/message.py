"""One message, as it was read."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from mailaudit.domain import Message
from mailaudit.report.plain import inert
from mailaudit.report.rows import timestamp
from mailaudit.report.terminal.cells import cell


def message_view(message: Message, file: str) -> Iterator[RenderableType]:
    envelope, sent = message.envelope, timestamp(message.envelope.sent)
    fields = {
        "File": file,
        "ID": envelope.id,
        "Subject": envelope.subject,
        "From": envelope.author,
        "To": ", ".join(envelope.recipients),
        "Date": sent.isoformat() if sent else "",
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
