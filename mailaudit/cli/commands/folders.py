import logging
from enum import StrEnum
from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli import options
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_heading, print_lines, print_rows, print_view
from mailaudit.cli.shared import catch_up
from mailaudit.errors import UsageError
from mailaudit.organise.folders import list_folders
from mailaudit.organise.folders_terminal import folders_table
from mailaudit.rules.change import close_folder, open_folder
from mailaudit.views.plain import one_line

log = logging.getLogger(__name__)


class FolderAction(StrEnum):
    CLOSE = "close"
    OPEN = "open"


def folders(
    scope: Scope,
    action: Annotated[
        FolderAction | None,
        typer.Argument(metavar="ACTION", help="A closed folder is not suggested, and its mail stays."),
    ] = None,
    folder: Annotated[str | None, typer.Argument(metavar="FOLDER", help="The one to close or open.")] = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    if action:
        if folder is None:
            raise UsageError(f"Name the folder to {action}. `mailaudit folders` lists them.")
        _change(scope.only_workspace(), action, folder, output)
        return
    works = scope.workspaces()

    def show(work: Workspace) -> None:
        listed = list_folders(work)
        if output == Format.JSONL:
            print_rows(listed)
        else:
            print_heading(work.name, works)
            print_view([folders_table(listed)])
            if any(row.quiet_since for row in listed):
                print("`mailaudit folders close FOLDER` stops suggestions of a folder that has gone quiet.")

    options.for_each(works, show)


def _change(work: Workspace, action: FolderAction, path: str, output: Format) -> None:
    catch_up(work)
    if action == FolderAction.OPEN:
        changed = open_folder(work, path)
        told = f"{changed.folder} is open again." if changed else f"{path} was not closed. Nothing changed."
    elif (changed := close_folder(work, path)).batch:
        told = f"{changed.text}. It will not be suggested, and its mail will not be proposed for another folder."
    else:
        told = f"{changed.text} already. Nothing changed."
    if output == Format.JSONL:
        print_rows(filter(None, [changed]))
        log.info("%s", one_line(told))
    else:
        print_lines([told], "")
