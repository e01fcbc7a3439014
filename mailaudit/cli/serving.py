"""run, digest, status and erase."""

import logging
import time
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.auditing import catch_up
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows, write_private
from mailaudit.domain import no_progress
from mailaudit.errors import UsageError
from mailaudit.report.plain import one_line, status_text
from mailaudit.report.rows import status_row

if TYPE_CHECKING:
    from mailaudit.jobs.workspace import Workspace

log = logging.getLogger(__name__)


def run(
    config: ConfigFile = None, state: StateDir = None, account: AccountName = None, mailbox: Mailbox = None
) -> None:
    """Run the daemon: follow the mail, audit it each night, and deliver the digest."""
    from mailaudit.config import Config, Digest
    from mailaudit.daemon import run as daemon

    works = [replace(work, progress=no_progress) for work in options.workspaces(config, state, account, mailbox)]
    # Without a configuration there is nowhere to deliver a digest.
    daemon.run(
        works, Config(digest=Digest(deliver="none")) if mailbox and not config else options.read_config(config, None)
    )


def digest(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
    preview: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it to an .html, .eml or .txt file, and deliver nothing.")
    ] = None,
) -> None:
    """Sync, audit, and deliver the digest now, if there is anything new to say."""
    from mailaudit.jobs.audit.run import audit
    from mailaudit.jobs.digest.deliver import compose, send_digest

    settings, works = options.read_config(config, mailbox).digest, options.workspaces(config, state, account, mailbox)
    if settings.deliver == "none" and not preview:
        raise UsageError('The configuration has deliver = "none". Change that, or use --preview FILE.')

    def digest_one(work: "Workspace") -> None:
        catch_up(work)
        audit(work)
        if preview:
            with work.store() as store:
                result = compose(store, work.name, time.time())
            mail = result.as_mail(settings.sender, settings.to, datetime.now().astimezone())
            forms = {".eml": mail.as_bytes(), ".txt": result.text().encode()}
            write_private(preview, forms.get(preview.suffix.lower()) or result.html().encode())
        else:
            result = send_digest(work, settings, options.workspaces(config, state, None, mailbox))
        delivered = bool(result) and not preview
        if output == Format.JSONL:
            print_rows(
                [
                    {
                        "account": work.name,
                        "delivered": delivered,
                        "findings": len(result.threads),
                        "waiting": result.waiting,
                    }
                ]
            )
        else:
            print(
                one_line(
                    f"{work.name}: {result.headline}; {'the digest is delivered' if delivered else 'nothing was sent'}."
                )
            )

    options.for_each([options.only_one(works)] if preview else works, digest_one)


def status(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Show how each account is doing. Exits 1 if anything needs attention."""
    from mailaudit.jobs import status as job

    schedule = options.read_config(config, mailbox).schedule
    statuses = [job.status(work, schedule) for work in options.workspaces(config, state, account, mailbox)]
    if output == Format.JSONL:
        print_rows(map(status_row, statuses))
    else:
        for one in statuses:
            print(status_text(one, time.time()))
    if any(one.problems for one in statuses):
        raise typer.Exit(1)


def erase(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask.")] = False,
) -> None:
    """Remove an account's stored mail, answers, move journal and secret. The mail itself is not touched."""
    from mailaudit.config import default_state_dir
    from mailaudit.jobs import erase as job

    former = job.former_account(state or default_state_dir(), account or "")
    try:
        work = options.only_one(options.workspaces(config, state, account, mailbox))
    except UsageError:
        if former is None:
            raise
        work = former
    if not yes:
        typer.confirm(
            one_line(f"Erase all that mailaudit has stored for {work.name}, with your answers?"), abort=True, err=True
        )
    secret = job.erase(work)
    print(
        one_line(f"Erased the state{' and the secret' * secret} of {work.name}. The configuration file is as it was.")
    )
