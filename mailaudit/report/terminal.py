"""Results for a terminal. Mail goes in as Text, never as markup."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from mailaudit.domain import Audit, Finding, Message, Verdict
from mailaudit.report.plain import counted, day, inert, one_line
from mailaudit.report.rows import timestamp

_HEADINGS = {
    Verdict.MISFILED: "Misfiled: these seem to belong in another folder",
    Verdict.STRAY: "Strays: these fit none of your folders",
    Verdict.OK: "In place",
}


def cell(text: str, style: str = "") -> Text:
    return Text(one_line(text), style)


def table(*columns: Column | str, expand: bool = False) -> Table:
    return Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, expand=expand)


def audit_view(audit: Audit, *, everything: bool) -> Iterator[RenderableType]:
    if audit.obstacle:
        yield cell(audit.obstacle)
        return
    groups = {verdict: [one for one in audit.verdicts if one.verdict == verdict] for verdict in Verdict}
    for verdict, heading in _HEADINGS.items():
        if groups[verdict] and (everything or verdict != Verdict.OK):
            yield from (Text(heading, "bold"), findings_table(groups[verdict]), "")
    outcome = f"{len(groups[Verdict.MISFILED]):,} misfiled, {len(groups[Verdict.STRAY]):,} stray"
    yield Text(
        f"Audited {counted(len(audit.verdicts), 'message')} in {counted(audit.topics, 'folder')}: "
        f"{outcome if audit.findings else 'nothing looks out of place'}. No mail was changed."
    )


def findings_table(findings: Sequence[Finding]) -> Table:
    """Two lines a message, so that it fits 80 columns."""
    moves = any(finding.suggested for finding in findings)
    view = table(
        Column("Date / ID", no_wrap=True, width=12),
        Column("Subject / sender", ratio=5, overflow="fold"),
        Column("Is in", ratio=2, overflow="fold"),
        *([Column("Belongs in", ratio=2, overflow="fold")] if moves else []),
        expand=True,
    )
    for finding in findings:
        envelope = finding.envelope
        view.add_row(
            Text.assemble(day(envelope.sent), "\n", (envelope.id, "dim")),
            Text.assemble(
                cell(envelope.subject[:150] or "(no subject)"),
                "\n",
                cell(envelope.sender_name or envelope.sender, "dim"),
            ),
            cell(finding.folder),
            *([cell(finding.suggested or "", "green")] if moves else []),
        )
    return view


def message_view(message: Message, file: str) -> Iterator[RenderableType]:
    envelope = message.envelope
    fields = {
        "File": file,
        "ID": envelope.id,
        "Subject": envelope.subject,
        "From": envelope.author,
        "To": ", ".join(envelope.recipients),
        "Date": timestamp(envelope.sent),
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
