"""Why one message is a finding, or is none, for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from mailaudit.audit.explain import Explanation
from mailaudit.findings.finding import Verdict
from mailaudit.model.suggestion import Example
from mailaudit.model.terminal import suggestions_table
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import confidence, day, percent


def explanation_view(explanation: Explanation) -> Iterator[RenderableType]:
    envelope, finding = explanation.envelope, explanation.finding
    yield cell(envelope.subject or "(no subject)", "bold")
    yield cell(f"From {envelope.author}, {day(envelope.sent)}. In {', '.join(explanation.folders) or 'no folder now'}.")
    if deleted := explanation.deleted:
        into = f" into {deleted.target}" * bool(deleted.target)
        way_back = f" To bring that batch back: mailaudit undo --batch {deleted.batch}" * bool(explanation.folders)
        yield cell(f"It was deleted from {deleted.source}{into} on {day(deleted.at)}.{way_back}")
    yield ""
    if finding is None:
        yield "It is not audited where it is."
    elif finding.mishap:
        yield cell(f"It is one of many: {finding.mishap.headline} {finding.reason.summary}")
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
        suggestions_table(explanation.candidates, explanation.leave),
        "",
    )
    if explanation.nearest:
        yield from (Text("The most similar messages", "bold"), examples_table(explanation.nearest))


def examples_table(examples: Sequence[Example]) -> Table:
    view = table(
        Column("Alike", justify="right"), Column("Date", no_wrap=True), Column("Folder", overflow="fold"), "Subject"
    )
    for example in examples:
        view.add_row(
            percent(example.similarity),
            day(example.envelope.sent),
            cell(example.folder),
            cell(example.envelope.subject[:100]),
        )
    return view
