import time
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows
from mailaudit.cli.shared import catch_up
from mailaudit.domain import AutoFile
from mailaudit.errors import UsageError
from mailaudit.report.lines import describe_trial
from mailaudit.report.plain import one_line

if TYPE_CHECKING:
    from mailaudit.jobs.workspace import Workspace


def autofile(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="Start again after it has stopped itself, or take over from another machine."),
    ] = False,
) -> None:
    """Show what filing by itself would have done last month. `auto_file` in the configuration switches it on."""
    from mailaudit.jobs.filing import watchdog
    from mailaudit.jobs.filing.claim import claim
    from mailaudit.jobs.filing.trial import try_last_month

    works = options.workspaces(config, state, account, mailbox)
    if resume and not (works := [work for work in works if work.account.auto_file != AutoFile.OFF]):
        raise UsageError('Filing by itself is off. Set auto_file = "read" or "new" for the account.')

    def show(work: "Workspace") -> None:
        if resume:
            with work.mover() as mover, work.store() as store, store.locked():
                watchdog.resume(store)
                claim(store, mover, take_over=True)
        catch_up(work)
        trial = try_last_month(work)
        with work.store() as store:
            stopped = watchdog.why_stopped(store, work.account, time.time())
        if output == Format.JSONL:
            print_rows(
                [
                    {
                        "account": work.name,
                        "auto_file": work.account.auto_file,
                        "stopped": stopped or None,
                        **asdict(trial),
                    }
                ]
            )
        else:
            print(one_line(f'{work.name}: auto_file = "{work.account.auto_file}". {describe_trial(trial)} {stopped}'))

    options.for_each(works, show)
