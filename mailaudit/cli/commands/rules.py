import io
import logging
import sys
from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli import options
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_heading, print_rows, print_view
from mailaudit.cli.shared import catch_up
from mailaudit.errors import UsageError
from mailaudit.rules.habits import FilingRule
from mailaudit.rules.run import Spelling, filing_rules
from mailaudit.rules.sieve import can_be_written, sieve_script
from mailaudit.rules.terminal import rules_table
from mailaudit.views.plain import counted, one_line

log = logging.getLogger(__name__)

# The most that some servers take.
SMALL_SCRIPT_BYTES = 32 << 10
NONE = "No sender or list has gone to one folder often enough, and nearly without exception."


def rules(
    scope: Scope,
    sieve: Annotated[bool, typer.Option("--sieve", help="Print them as a Sieve script, for you to install.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, metavar="N", help="Only those with the most mail.")] = None,
    prefix: Annotated[
        str, typer.Option(metavar="TEXT", help="For mail on disk: what the server puts before folders, as INBOX.")
    ] = "",
    separator: Annotated[
        str, typer.Option(metavar="TEXT", help="For mail on disk: what the server puts between folders.")
    ] = "/",
    output: OutputFormat = Format.TABLE,
) -> None:

    works, spelling = scope.workspaces(), Spelling(prefix, separator)
    if spelling != Spelling() and not any(work.account.mailbox for work in works):
        raise UsageError("--prefix and --separator are for mail on disk. Leave them out: a server tells its own.")

    def show(work: Workspace) -> None:
        catch_up(work)
        found = filing_rules(work, spelling)[:limit]
        if sieve:
            _print_script(found)
            if found and work.account.mailbox and spelling == Spelling():
                log.info("Folders are named as on disk. If your server's differ, give --prefix and --separator.")
        elif output == Format.JSONL:
            print_rows(found)
        else:
            print_heading(work.name, works)
            print_view([rules_table(found) if found else NONE])

    options.for_each([options.only_one(works)] if sieve else works, show)


def _print_script(found: list[FilingRule]) -> None:

    written = list(filter(can_be_written, found))
    for rule in (rule for rule in found if not can_be_written(rule)):
        log.warning("Left out a rule for %s: Sieve cannot spell a character in it.", one_line(rule["folder"]))
    script = sieve_script(written)
    # Sieve is UTF-8 with CRLF, whatever the locale and the system.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    sys.stdout.write(script)
    log.info("%s", f"The script has {counted(len(written), 'rule')}. Nothing was uploaded." if found else NONE)
    if (size := len(script.encode())) > SMALL_SCRIPT_BYTES:
        log.warning("It has %s bytes. If your server refuses that, --limit N keeps the N busiest rules.", f"{size:,}")
