"""Folders and their roles."""

from collections.abc import Sequence

from rich.table import Column, Table

from mailaudit.report.schema import ListedFolder
from mailaudit.report.terminal.cells import cell, table


def folders_table(rows: Sequence[ListedFolder]) -> Table:
    sized = any(row["messages"] is not None for row in rows)
    view = table(Column("Folder", overflow="fold"), Column("Messages" * sized, justify="right"), "Role", "Why")
    for row in rows:
        size = "" if row["messages"] is None else f"{row['messages']:,}"
        view.add_row(
            cell(row["folder"]), size, cell(row["role"], "green" if row["role"] == "topic" else ""), cell(row["why"])
        )
    return view
