"""Batches of events."""

from collections.abc import Sequence

from rich.table import Column, Table
from rich.text import Text

from mailaudit.plans.history import Batch
from mailaudit.store.events import Actor, Change
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import counted, moment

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
}
_CAN_BE_UNDONE = (Change.MOVED, Change.PUT_BACK, Change.KEPT, Change.FORGOT)


def history_table(batches: Sequence[Batch]) -> Table:
    view = table(Column("Batch", justify="right"), Column("When", no_wrap=True), "Who", Column("What", overflow="fold"))
    for batch in batches:
        deed = _DEEDS[batch.kind].format(
            messages=counted(batch.count, "message"),
            answers=counted(batch.count, "answer"),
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


def _some(folders: Sequence[str]) -> str:
    return ", ".join(folders) if len(folders) <= 3 else counted(len(folders), "folder")


def _state_of(batch: Batch) -> str:
    if batch.unconfirmed:
        return f" ({batch.unconfirmed:,} not confirmed)"
    undone = batch.count - batch.undoable if batch.kind in _CAN_BE_UNDONE else 0
    return " (undone)" if undone == batch.count else f" ({undone:,} undone)" if undone else ""
