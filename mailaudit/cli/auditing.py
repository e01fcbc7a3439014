"""sync, audit, outliers, inspect and demo."""

import logging
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, EmbedderChoice, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_heading, print_rows, print_view, progress_bar
from mailaudit.domain import Audit, Method
from mailaudit.report.plain import counted, one_line
from mailaudit.report.rows import finding_row, message_row, outlier_row

if TYPE_CHECKING:
    from mailaudit.jobs.sync.run import Synced
    from mailaudit.jobs.workspace import Workspace

log = logging.getLogger(__name__)

Everything = Annotated[bool, typer.Option("--all", help="List every audited message, not only the findings.")]
AuditMethod = Annotated[Method, typer.Option(case_sensitive=False, help="paper is kj-NN exactly as published.")]
MessageFiles = Annotated[list[str], typer.Argument(metavar="FILE...", help="One message a file; - is standard input.")]


def describe_sync(name: str, synced: "Synced") -> str:
    changes = {
        "fetched": synced.fetched,
        "found in a new place": synced.recognised,
        "gone from a folder": synced.removed,
    }
    news = ", ".join(f"{number:,} {what}" for what, number in changes.items() if number)
    return one_line(f"{name}: {counted(synced.folders, 'folder')}; {news or 'nothing new'}.")


def catch_up(work: "Workspace") -> None:
    from mailaudit.jobs.sync.run import sync

    log.info("%s", describe_sync(work.name, sync(work)))


def sync(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Fetch what is new, and follow moves and deletions. Changes nothing in the mailbox."""
    from mailaudit.errors import SourceError
    from mailaudit.jobs.sync import run as job

    def sync_one(work: "Workspace") -> None:
        synced = job.sync(work)
        if output == Format.JSONL:
            print_rows([{"account": work.name} | asdict(synced)])
        else:
            print(describe_sync(work.name, synced))
        if synced.problems:
            raise SourceError(
                f"{counted(len(synced.problems), 'folder')} could not be read. Try again, or exclude them."
            )

    options.for_each(options.workspaces(config, state, account, mailbox), sync_one)


def audit(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    method: AuditMethod = Method.MAIL,
    everything: Everything = False,
    embedder: EmbedderChoice = None,
) -> None:
    """Sync, then list misfiled and stray mail, surest first."""
    from mailaudit.jobs.audit import run as job

    works = options.workspaces(config, state, account, mailbox, embedder)

    def audit_one(work: "Workspace") -> None:
        catch_up(work)
        if output == Format.TABLE:
            print_heading(work.name, works)
        _show(job.audit(work, method), output, everything)

    options.for_each(works, audit_one)


def _show(result: Audit, output: Format, everything: bool) -> None:
    if output == Format.TABLE:
        from mailaudit.report.terminal.audit import audit_view

        print_view(audit_view(result, everything=everything))
        return
    if result.obstacle:
        log.info("%s", result.obstacle)
    print_rows(finding_row(one, result.account) for one in (result.verdicts if everything else result.findings))


def outliers(
    folder: str,
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 20,
    everything: Annotated[bool, typer.Option("--all", help="List every message of the folder.")] = False,
) -> None:
    """Sync, then list what fits least within one folder, with the words that its topics do not explain."""
    from mailaudit.jobs import outliers as job
    from mailaudit.report.terminal.audit import outliers_table

    catch_up(work := options.only_one(options.workspaces(config, state, account, mailbox)))
    found = job.outliers(work, folder, None if everything else limit)
    if output == Format.JSONL:
        print_rows(outlier_row(one, work.name) for one in found)
    else:
        print_view([outliers_table(found)])


def inspect(
    files: MessageFiles, config: ConfigFile = None, state: StateDir = None, output: OutputFormat = Format.TABLE
) -> None:
    """Show what mailaudit reads in a message."""
    from mailaudit.report.terminal.audit import message_view
    from mailaudit.text.message import read_message

    def show(file: str, raw: bytes) -> None:
        if output == Format.JSONL:
            print_rows([message_row(read_message(raw), file)])
        else:
            print_view(message_view(read_message(raw), file))

    options.for_each_file(files, show)


def demo(
    config: ConfigFile = None,
    state: StateDir = None,
    output: OutputFormat = Format.TABLE,
    method: AuditMethod = Method.MAIL,
    everything: Everything = False,
) -> None:
    """Audit a fictional mailbox with a few planted faults. Leaves nothing behind."""
    from mailaudit.jobs.admin.demo import demo_workspace
    from mailaudit.jobs.audit.run import audit as run_audit

    with demo_workspace(progress_bar) as work:
        catch_up(work)
        _show(run_audit(work, method), output, everything)
