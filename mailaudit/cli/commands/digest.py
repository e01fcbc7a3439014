from pathlib import Path
from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.audit.run import audit
from mailaudit.cli import options
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_rows, write_private
from mailaudit.cli.shared import catch_up
from mailaudit.digest.deliver import Digested, preview_digest, send_digest
from mailaudit.digest.replies.run import act_on_replies
from mailaudit.errors import UsageError
from mailaudit.filing.backlog import look_for_a_backlog
from mailaudit.views.plain import one_line


def digest(
    scope: Scope,
    output: OutputFormat = Format.TABLE,
    preview: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it to an .html, .eml or .txt file, and deliver nothing.")
    ] = None,
) -> None:
    settings, works = scope.settings(), scope.workspaces()
    if settings.digest.deliver == "none" and not preview:
        raise UsageError('The configuration has deliver = "none". Change that, or use --preview FILE.')

    def digest_one(work: Workspace) -> None:
        catch_up(work)
        if not preview:
            act_on_replies(work, settings)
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
