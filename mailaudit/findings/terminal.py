"""Findings, for a terminal."""

import shlex
from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from mailaudit.findings.finding import Audit, Finding
from mailaudit.mail.message import Message
from mailaudit.views.cells import cell
from mailaudit.views.message import text_view
from mailaudit.views.plain import confidence, day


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
    for example in finding.reason.examples:
        yield cell(f"· {day(example.envelope.sent)} {example.envelope.subject[:60]} ({example.folder})", "dim")
    yield from text_view(message, whole=False)


MISHAP_EXAMPLES = 3


def mishap_view(members: Sequence[Finding]) -> Iterator[RenderableType]:
    lead = members[0]
    yield cell(f"{lead.mishap.headline} {lead.mishap.question}" if lead.mishap else "", "bold")
    yield cell(lead.reason.summary)
    for finding in members[:MISHAP_EXAMPLES]:
        yield cell(f"· {day(finding.envelope.sent)} {finding.envelope.subject[:60] or '(no subject)'}", "dim")


def advice_view(audit: Audit) -> Iterator[RenderableType]:
    if audit.proposals or audit.twins:
        yield Text("Advice on your folders", "bold")
        for proposal in audit.proposals:
            yield cell(
                f"• A new folder “{proposal.name}” could take {len(proposal.members)} strays, "
                f"such as “{proposal.members[0].subject[:80]}”."
            )
        for twins in audit.twins:
            command = shlex.join(["mailaudit", "merge", *twins.folders])
            yield cell(f"• The mail in {' and '.join(twins.folders)} cannot be told apart. To merge them: {command}")
        yield cell("`mailaudit split FOLDER` proposes subfolders for a folder that has grown too mixed.", "dim")
        yield ""
