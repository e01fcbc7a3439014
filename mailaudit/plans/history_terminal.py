"""Batches of events."""

from collections.abc import Sequence

from rich.table import Column, Table
from rich.text import Text

from mailaudit.plans.history import Batch, MessageEvent
from mailaudit.store.events import RULINGS, Actor, Change
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import counted, day, moment

_ACTORS = {
    Actor.OWNER: "you, in a mail client",
    Actor.MAILAUDIT: "you, through mailaudit",
    Actor.AUTOMATIC: "mailaudit, by itself",
    Actor.SERVER: "the server",
}
_DEEDS = {
    Change.ARRIVED: "{messages} arrived in {targets}",
    Change.COPIED: "Copied {messages} to {targets}",
    Change.MOVED: "Moved {messages} from {sources} to {targets}",
    Change.PUT_BACK: "Put {messages} back from {sources} in {targets}",
    Change.REMOVED: "Removed {messages} from {sources}",
    Change.KEPT: "Gave {answers} about {targets}",
    Change.FORGOT: "Took back {answers} about {targets}",
    Change.FOLDER_MADE: "Made the folder {targets}",
    Change.FOLDER_RENAMED: "Renamed {sources} to {targets}",
    Change.FOLDER_REMOVED: "The folder {targets} is gone",
    Change.FOLDER_CLOSED: "Closed the folder {targets}",
    Change.FOLDER_OPENED: "Opened the folder {targets}",
    Change.RULE_MADE: "Made rule {rules}",
    Change.RULE_DROPPED: "Dropped rule {rules}",
}
_INTO_THE_TRASH = {
    Change.REMOVED: "Deleted {messages} from {sources} into {targets}",
    Change.FOLDER_REMOVED: "Deleted the folder {sources} into {targets}",
}
_CAN_BE_UNDONE = (Change.MOVED, Change.PUT_BACK, Change.KEPT, Change.FORGOT, *RULINGS)


def by_whom(actor: Actor, rule: int | None) -> str:
    return f"your rule {rule}" if rule else _ACTORS[actor]


def history_table(batches: Sequence[Batch]) -> Table:
    view = table(Column("Batch", justify="right"), Column("When", no_wrap=True), "Who", Column("What", overflow="fold"))
    for batch in batches:
        deed = (_INTO_THE_TRASH if _is_into_the_trash(batch) else _DEEDS)[batch.kind].format(
            messages=counted(batch.count, "message"),
            answers=counted(batch.count, "answer"),
            rules=", ".join(map(str, batch.rules)),
            sources=_some(batch.sources),
            targets=_some(batch.targets),
        )
        lines = [cell(deed) + Text(_state_of(batch), "yellow")]
        lines += [
            cell(f"“{mail.subject[:60]}”{' …' * (batch.count > 1)}", "dim")
            for mail in batch.examples[:1]
            if mail.subject
        ]
        view.add_row(str(batch.number), moment(batch.at), _ACTORS[batch.actor], Text("\n").join(lines))
    return view


def messages_table(rows: Sequence[MessageEvent]) -> Table:
    view = table(
        Column("ID", width=12),
        Column("Date", width=10),
        Column("Subject", ratio=1, overflow="fold"),
        Column("From → to", ratio=1, overflow="fold"),
        expand=True,
    )
    for row in rows:
        route = cell(" → ".join(filter(None, (row.source, row.target)))) + Text(" (undone)" * row.undone, "yellow")
        route += Text(f" by rule {row.rule}" * bool(row.rule), "dim")
        view.add_row(row.envelope.id, day(row.envelope.sent), cell(row.envelope.subject[:150]), route)
    return view


def _is_into_the_trash(batch: Batch) -> bool:
    return batch.kind in _INTO_THE_TRASH and bool(batch.sources and batch.targets)


def _some(folders: Sequence[str]) -> str:
    return ", ".join(folders) if len(folders) <= 3 else counted(len(folders), "folder")


def _state_of(batch: Batch) -> str:
    if batch.unconfirmed:
        return f" ({batch.unconfirmed:,} not confirmed)"
    if _is_into_the_trash(batch) or batch.kind == Change.FOLDER_RENAMED:
        left = f"{batch.undoable:,} still there" if batch.undoable else "no longer there"
        return f" ({left})" * (batch.undoable < batch.count)
    undone = batch.count - batch.undoable if batch.kind in _CAN_BE_UNDONE else 0
    return " (undone)" if undone == batch.count else f" ({undone:,} undone)" if undone else ""
