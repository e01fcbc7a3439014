from mailaudit.accounts.workspace import Workspace
from mailaudit.cli import options
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_heading, print_rows, print_view
from mailaudit.organise.folders import list_folders
from mailaudit.organise.folders_terminal import folders_table


def folders(
    scope: Scope,
    output: OutputFormat = Format.TABLE,
) -> None:

    works = scope.workspaces()

    def show(work: Workspace) -> None:
        listed = list_folders(work)
        if output == Format.JSONL:
            print_rows(listed)
        else:
            print_heading(work.name, works)
            print_view([folders_table(listed)])

    options.for_each(works, show)
