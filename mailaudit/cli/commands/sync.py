from typing import TYPE_CHECKING

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows
from mailaudit.errors import SourceError
from mailaudit.report.lines import describe_sync
from mailaudit.report.plain import counted

if TYPE_CHECKING:
    from mailaudit.jobs.workspace import Workspace


def sync(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Fetch what is new, and follow moves and deletions. Changes nothing in the mailbox."""
    from mailaudit.jobs.sync import run as job
    from mailaudit.report.rows import synced_row

    def sync_one(work: "Workspace") -> None:
        synced = job.sync(work)
        if output == Format.JSONL:
            print_rows([synced_row(synced, work.name)])
        else:
            print(describe_sync(work.name, synced))
        if synced.problems:
            raise SourceError(
                f"{counted(len(synced.problems), 'folder')} could not be read. Try again, or exclude them."
            )

    options.for_each(options.workspaces(config, state, account, mailbox), sync_one)
