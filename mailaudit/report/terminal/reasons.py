"""Where one message belongs, and why."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from mailaudit.domain import Example, Explanation, Finding, Message, Reason, Suggestion, Verdict
from mailaudit.report.mishaps import headline
from mailaudit.report.plain import confidence, day, percent
from mailaudit.report.terminal.audit import mishap_view
from mailaudit.report.terminal.cells import cell, table
from mailaudit.report.terminal.message import text_view

if TYPE_CHECKING:
    from mailaudit.report.schema import FileSuggestions

LEAVE_SHOWN_FROM = 0.1


def suggestions_view(subject: str, row: "FileSuggestions") -> Iterator[RenderableType]:
    yield Text.assemble(
        cell(subject or "(no subject)", "bold"), "  ", cell("" if row["file"] == "-" else row["file"], "dim")
    )
    suggestions = [
        Suggestion(
            one["folder"], one["confidence"], Reason((one["reason"] or "",), (), tuple(one["phrases"])), one["sure"]
        )
        for one in row["suggestions"]
    ]
    yield from (_candidates(suggestions, row["leave"]), "")


def _candidates(suggestions: Sequence[Suggestion], leave: float | None) -> RenderableType:
    grid = Table.grid(
        Column(justify="right"), Column(overflow="fold", max_width=36), Column(overflow="fold"), padding=(0, 2)
    )
    rows = []
    for one in suggestions:
        lines = [cell(fact) for fact in one.reason.facts[:4]]
        lines += [cell(f"Phrases: {', '.join(one.reason.phrases)}", "dim")] if one.reason.phrases else []
        rows.append(
            (one.confidence, cell(one.folder, "green") + Text(" (sure)" * one.sure, "bold"), Text("\n").join(lines))
        )
    if leave and leave >= LEAVE_SHOWN_FROM:
        rows.append((leave, Text("Leave it", "italic"), Text("It may belong in none of your folders.")))
    for chance, folder, why in sorted(rows, key=lambda row: -row[0]):
        grid.add_row(confidence(chance), folder, why)
    return Padding(grid, (0, 0, 0, 2), expand=False)


def examples_table(examples: Sequence[Example]) -> Table:
    view = table(
        Column("Alike", justify="right"), Column("Date", no_wrap=True), Column("Folder", overflow="fold"), "Subject"
    )
    for one in examples:
        view.add_row(
            percent(one.similarity), day(one.envelope.sent), cell(one.folder), cell(one.envelope.subject[:100])
        )
    return view


def explanation_view(explanation: Explanation) -> Iterator[RenderableType]:
    envelope, finding = explanation.envelope, explanation.finding
    yield cell(envelope.subject or "(no subject)", "bold")
    yield cell(f"From {envelope.author}, {day(envelope.sent)}. In {', '.join(explanation.folders) or 'no folder now'}.")
    yield ""
    if finding is None:
        yield "It is not audited where it is."
    elif finding.mishap:
        yield cell(f"It is one of many: {headline(finding)} {finding.reason.summary}")
    elif finding.verdict == Verdict.OK:
        chance = percent(finding.misfile_score + finding.stray_score)
        yield f"Not a finding. The chance that it is out of place is {chance}."
    else:
        claim = f"Misfiled: it belongs in {finding.suggested}" if finding.suggested else "A stray: it fits no folder"
        yield cell(
            f"{claim}. {finding.reason.summary} The chance that it is out of place is {confidence(finding.confidence)}."
        )
    yield from (
        "",
        Text("Where mail like this goes", "bold"),
        _candidates(explanation.candidates, explanation.leave),
        "",
    )
    if explanation.nearest:
        yield from (Text("The most similar messages", "bold"), examples_table(explanation.nearest))


def finding_view(thread: Sequence[Finding], position: str, message: Message) -> Iterator[RenderableType]:
    """message: its first."""
    if thread[0].mishap:
        yield from ("", Text(position, "dim"), *mishap_view(thread), *text_view(message, whole=False))
        return
    finding, more = thread[0], f", and {len(thread) - 1} more in its thread" * (len(thread) > 1)
    yield from ("", Text.assemble((f"{position}  ", "dim"), cell(finding.envelope.subject or "(no subject)", "bold")))
    yield cell(f"{finding.envelope.author}, {day(finding.envelope.sent)}{more}")
    home = cell(finding.suggested, "green") if finding.suggested else Text("fits no folder", "italic")
    yield Text.assemble(cell(finding.folder), " → ", home, (f"  {confidence(finding.confidence)} sure", "dim"))
    yield cell(finding.reason.summary)
    for one in finding.reason.examples:
        yield cell(f"· {day(one.envelope.sent)} {one.envelope.subject[:60]} ({one.folder})", "dim")
    yield from text_view(message, whole=False)
