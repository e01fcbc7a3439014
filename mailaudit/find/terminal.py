"""Mail that was found."""

from collections.abc import Sequence

from rich.table import Column, Table
from rich.text import Text

from mailaudit.find.rows import FoundMessage, Passage
from mailaudit.plans.history_terminal import by_whom
from mailaudit.store.events import Change
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import day, moment

LAST_MOVES = 3
_DEEDS = {
    Change.ARRIVED: "arrived in {target}",
    Change.COPIED: "copied to {target}",
    Change.MOVED: "{source} → {target}",
    Change.PUT_BACK: "put back in {target}",
    Change.REMOVED: "removed from {source}",
}


def found_table(found: Sequence[FoundMessage]) -> Table:
    view = table(
        Column("ID", width=12),
        Column("Date", width=10),
        Column("Message", ratio=1, overflow="fold"),
        Column("Where it is, and how it came there", ratio=1, overflow="fold"),
        expand=True,
    )
    for row in found:
        envelope, way = row.envelope, row.moves[-LAST_MOVES:] or filter(None, [row.arrived])
        who = cell(envelope.sender_name or envelope.sender, "dim")
        where = cell(", ".join(row.folders) or "Deleted", "yellow" if row.deleted else "green")
        view.add_row(
            envelope.id,
            day(envelope.sent),
            Text("\n").join([cell(envelope.subject[:150] or "(no subject)"), who]),
            Text("\n").join([where, *(cell(_describe(step), "dim") for step in way)]),
        )
    return view


def _describe(step: Passage) -> str:
    deed = _DEEDS[step.kind].format(source=step.source, target=step.target)
    return f"{moment(step.at)} {deed} ({by_whom(step.actor, step.rule)}; batch {step.batch})"
