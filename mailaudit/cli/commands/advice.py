from typing import TYPE_CHECKING

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_heading, print_rows, print_view
from mailaudit.cli.shared import catch_up

if TYPE_CHECKING:
    from mailaudit.jobs.workspace import Workspace


def advice(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Sync, then propose new folders, and name those that cannot be told apart."""
    from mailaudit.jobs.audit.run import audit
    from mailaudit.report.rows import advice_rows
    from mailaudit.report.terminal.audit import advice_view
    from mailaudit.report.terminal.cells import cell

    works = options.workspaces(config, state, account, mailbox)

    def show(work: "Workspace") -> None:
        catch_up(work)
        result = audit(work)
        if output == Format.JSONL:
            print_rows(advice_rows(result))
        else:
            print_heading(work.name, works)
            print_view(list(advice_view(result)) or [cell(result.obstacle or "There is no advice on your folders.")])

    options.for_each(works, show)
