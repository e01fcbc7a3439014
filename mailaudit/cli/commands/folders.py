from typing import TYPE_CHECKING

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_heading, print_rows, print_view

if TYPE_CHECKING:
    from mailaudit.jobs.workspace import Workspace


def folders(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Sync, then show each folder's role, and why. Only topics are audited and suggested."""
    from mailaudit.jobs.organise.folders import list_folders
    from mailaudit.report.terminal.folders import folders_table

    works = options.workspaces(config, state, account, mailbox)

    def show(work: "Workspace") -> None:
        listed = list_folders(work)
        if output == Format.JSONL:
            print_rows(listed)
        else:
            print_heading(work.name, works)
            print_view([folders_table(listed)])

    options.for_each(works, show)
