from typing import Annotated

import typer

from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.cli import options
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_rows
from mailaudit.cli.shared import catch_up
from mailaudit.config import AutoFile
from mailaudit.errors import UsageError
from mailaudit.filing.auto import take_over
from mailaudit.filing.replay import describe_trial
from mailaudit.filing.trial import try_last_month
from mailaudit.views.plain import one_line


def autofile(
    scope: Scope,
    output: OutputFormat = Format.TABLE,
    resume: Annotated[
        bool,
        typer.Option("--resume", help="Start again after it has stopped itself, or take over from another machine."),
    ] = False,
) -> None:
    works = scope.workspaces()
    if resume and not (works := [work for work in works if _files(work)]):
        raise UsageError('Filing by itself is off. Set auto_file = "read" or "new" for the account.')

    def show(work: Workspace) -> None:
        if resume:
            take_over(work)
        catch_up(work)
        trial = try_last_month(work)
        if output == Format.JSONL:
            print_rows([trial])
        else:
            print(one_line(f'{work.name}: auto_file = "{trial.auto_file}". {describe_trial(trial)} {trial.stopped}'))

    options.for_each(works, show)


def _files(work: Workspace) -> bool:
    if work.account.auto_file != AutoFile.OFF or not work.is_known():
        return work.account.auto_file != AutoFile.OFF
    with work.store() as store:
        return any(rule.folder for rule in RuleBook(store).rules)
