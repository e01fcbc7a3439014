from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows, write_private
from mailaudit.cli.shared import catch_up, follow_replies
from mailaudit.errors import UsageError
from mailaudit.report.plain import one_line

if TYPE_CHECKING:
    from mailaudit.jobs.workspace import Workspace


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
    """Sync, act on replies, audit, and deliver the digest now, if there is anything new to say."""
    from mailaudit.jobs.audit.run import audit
    from mailaudit.jobs.digest.deliver import preview_digest, send_digest
    from mailaudit.jobs.filing.backlog import look_for_a_backlog
    from mailaudit.report.schema import Digested

    settings, works = options.read_config(config, mailbox), options.workspaces(config, state, account, mailbox)
    if settings.digest.deliver == "none" and not preview:
        raise UsageError('The configuration has deliver = "none". Change that, or use --preview FILE.')

    def digest_one(work: "Workspace") -> None:
        catch_up(work)
        if not preview:
            follow_replies(work, settings)
        audit(work)
        look_for_a_backlog(work)
        if preview:
            result, content = preview_digest(work, settings.digest, preview.suffix)
            write_private(preview, content)
        else:
            result = send_digest(work, settings)
        delivered = bool(result) and not preview
        if output == Format.JSONL:
            print_rows(
                [Digested(account=work.name, delivered=delivered, findings=len(result.threads), waiting=result.waiting)]
            )
        else:
            outcome = "the digest is delivered" if delivered else "nothing was sent"
            print(one_line(f"{work.name}: {result.headline}; {outcome}."))

    options.for_each([options.only_one(works)] if preview else works, digest_one)
