"""Findings, outliers and advice on folders."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from mailaudit.audit.outliers import Outlier
from mailaudit.findings.finding import Audit, Finding, Verdict, by_thread
from mailaudit.findings.terminal import advice_view, mishap_view
from mailaudit.mail.message import Envelope
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import confidence, counted, day

_HEADINGS = {
    Verdict.MISFILED: "Misfiled: these seem to belong in another folder",
    Verdict.STRAY: "Strays: these fit none of your folders",
    Verdict.OK: "In place",
}


def audit_view(audit: Audit, *, everything: bool) -> Iterator[RenderableType]:
    for thread in by_thread(finding for finding in audit.verdicts if finding.mishap):
        id_ = thread[0].envelope.id
        yield from mishap_view(thread)
        yield from (f"Yes: mailaudit move {id_}    No, leave them: mailaudit keep {id_}", "")
    if audit.obstacle:
        yield cell(audit.obstacle)
        return
    groups = {verdict: [finding for finding in audit.verdicts if finding.verdict == verdict] for verdict in Verdict}
    for verdict, heading in _HEADINGS.items():
        if (single := [group for group in groups[verdict] if not group.mishap]) and (
            everything or verdict != Verdict.OK
        ):
            yield from (Text(heading, "bold"), findings_table(single), "")
    yield from advice_view(audit)
    outcome = f"{len(groups[Verdict.MISFILED]):,} misfiled, {len(groups[Verdict.STRAY]):,} stray"
    yield Text(
        f"Audited {counted(audit.audited, 'message')} in {counted(audit.topics, 'folder')}: "
        f"{outcome if audit.findings else 'nothing looks out of place'}. No mail was changed."
    )


def findings_table(findings: Sequence[Finding]) -> Table:
    """Several lines a finding, so that it fits 80 columns."""
    moves = any(finding.suggested for finding in findings)
    view = table(
        Column("Date / ID", no_wrap=True, width=12),
        Column("Subject / sender", ratio=2, overflow="fold"),
        Column("Is in → belongs in" if moves else "Is in", ratio=3, overflow="fold"),
        expand=True,
    )
    for finding, *others in by_thread(findings):
        envelope = finding.envelope
        what = _what(envelope)
        what += [Text(f"and {len(others)} more in its thread", "italic")] if others else []
        where = cell(finding.folder)
        if finding.suggested:
            where += Text(" → ") + cell(finding.suggested, "green")
        if finding.confidence:
            where += Text(f"  {confidence(finding.confidence)} sure", "dim")
        if finding.reason.facts:
            where += Text("\n") + cell(finding.reason.facts[0], "dim")
        view.add_row(_when(envelope), Text("\n").join(what), where)
    return view


def outliers_table(outliers: Sequence[Outlier]) -> Table:
    words = Column("Words that the folder's topics do not explain", ratio=1, overflow="fold")
    view = table(
        Column("Date / ID", no_wrap=True, width=12),
        Column("Subject / sender", ratio=1, overflow="fold"),
        words,
        expand=True,
    )
    for outlier in outliers:
        view.add_row(_when(outlier.envelope), Text("\n").join(_what(outlier.envelope)), cell(", ".join(outlier.words)))
    return view


def _when(envelope: Envelope) -> Text:
    return Text.assemble(day(envelope.sent), "\n", (envelope.id, "dim"))


def _what(envelope: Envelope) -> list[Text]:
    return [cell(envelope.subject[:150] or "(no subject)"), cell(envelope.sender_name or envelope.sender, "dim")]
