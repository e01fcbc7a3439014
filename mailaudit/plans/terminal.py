"""Plans and moves, for a terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.console import RenderableType
from rich.table import Column

from mailaudit.plans.moved import Moved
from mailaudit.plans.plan import Group, Plan
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import confidence, counted, day, one_line

MOST_FAILURES = 20


def describe_move(moved: Moved) -> str:
    verb = (
        "Not confirmed"
        if moved.unconfirmed
        else "Not moved"
        if moved.problem
        else "Moved"
        if moved.batch
        else "Would move"
    )
    what = f"{moved.envelope.id} “{moved.envelope.subject[:60]}”: {moved.source} → {moved.target}"
    return one_line(f"{verb} {what}{f' ({moved.problem})' * bool(moved.problem)}")


def describe_batch(moves: Sequence[Moved]) -> list[str]:
    """For more moves than anyone would read: those that failed, and the sum."""
    done, failed = [move for move in moves if not move.problem], [describe_move(move) for move in moves if move.problem]
    lines = failed[:MOST_FAILURES] + [f"And {len(failed[MOST_FAILURES:]):,} more like these."] * bool(
        failed[MOST_FAILURES:]
    )
    if done:
        folders = counted(len({moved.target for moved in done}), "folder")
        lines.append(
            f"Moved {counted(len(done), 'message')} into {folders}. To undo it: mailaudit undo --batch {done[0].batch}"
        )
    return lines or ["Nothing was moved."]


def entries_view(group: Group) -> Iterator[RenderableType]:
    yield cell(f"{group.number}. {group.name or 'No folder'}{f': {group.why}' * bool(group.why)}", "bold")
    view = table(
        Column("", width=3),
        Column("ID", width=12),
        Column("Date", width=10),
        Column("From", no_wrap=True, ratio=1),
        Column("Subject", no_wrap=True, ratio=2),
        *[Column("", ratio=1)] * any(entry.confidence or entry.stays for entry in group.entries),
        expand=True,
    )
    for entry in group.entries:
        envelope, tick = entry.envelope, cell("[x]" if entry.ticked else "[ ]")
        told = entry.stays or f"{confidence(entry.confidence)}{' sure' * entry.sure}" * bool(entry.confidence)
        sender = cell(envelope.sender_name or envelope.sender)
        view.add_row(tick, envelope.id, day(envelope.sent), sender, cell(envelope.subject), *[cell(told)] * bool(told))
    yield from (view, "")


def gathering_view(plan: Plan, most: int | None) -> Iterator[RenderableType]:
    if not plan.proposals:
        yield "All that was found is there already, or was deleted." if plan.messages else "Nothing was found."
    for group in plan.proposals:
        name = group.name + " (new)" * (not group.exists)
        yield from entries_view(replace(group, entries=group.entries[:most]))
        if hidden := group.entries[len(group.entries[:most]) :]:
            yield cell(f"And {len(hidden):,} more. --limit N lists more.", "dim")
        yield cell(
            f"Plan {plan.number} moves {counted(group.count, 'message')} into {name}.",
            "bold",
        )
        for origin in plan.origins:
            told = (
                f"in {origin.folder or 'several folders'} will stay: {origin.stays}"
                if origin.stays
                else f"from {origin.folder}"
            )
            yield cell(f"{origin.messages:,} {told}", "dim")
