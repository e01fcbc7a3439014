"""Folders and their roles."""

from collections.abc import Sequence

from rich.table import Column, Table

from mailaudit.config import Role
from mailaudit.organise.folders import ListedFolder
from mailaudit.views.cells import cell, table
from mailaudit.views.plain import counted, day, one_line


def folders_table(rows: Sequence[ListedFolder]) -> Table:
    sized = any(row.messages is not None for row in rows)
    view = table(Column("Folder", overflow="fold"), Column("Messages" * sized, justify="right"), "Role", "Why")
    for row in rows:
        size = "" if row.messages is None else f"{row.messages:,}"
        role = cell(f"{row.role}, closed") if row.closed else cell(row.role, "green" * (row.role == "topic"))
        view.add_row(
            cell(row.folder),
            size,
            role,
            cell(row.why + f"; quiet since {day(row.quiet_since)}" * bool(row.quiet_since)),
        )
    return view


MOST_NAMED = 4

_HEADINGS = {
    Role.TOPIC: "Topics, which are audited",
    Role.INBOX: "Inboxes",
    Role.WORKFLOW: "For work in progress",
    Role.TIME: "Archives",
    Role.SYSTEM: "Sent, trash and the like",
    "excluded": "Excluded",
}


def sum_up_folders(folders: Sequence[ListedFolder]) -> list[str]:
    lines = [f"It has {counted(len(folders), 'folder')}."]
    for role, heading in _HEADINGS.items():
        paths = sorted((folder.folder for folder in folders if folder.role == role), key=lambda path: path.count("/"))
        more = f" and {len(paths) - MOST_NAMED:,} more" * (len(paths) > MOST_NAMED)
        lines += [f"  {heading}: {one_line(', '.join(paths[:MOST_NAMED]))}{more}"] * bool(paths)
    return [*lines, "`mailaudit folders` shows each role and why; `roles` in the configuration overrides it."]
