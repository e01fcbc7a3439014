import shutil
import sys
import textwrap
from collections import Counter

import typer

from mailaudit.admin.doctor.outcome import Check
from mailaudit.admin.doctor.run import CONFIGURATION, examine
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_rows
from mailaudit.errors import MailauditError, UsageError
from mailaudit.views.plain import counted

_COLOURS = {"ok": "green", "note": "yellow", "problem": "red", "skipped": None}
_RESULT_WIDTH, _CHECK_WIDTH = 9, 15


def doctor(
    scope: Scope,
    output: OutputFormat = Format.TABLE,
) -> None:
    rows: list[Check] = []
    for row in examine(scope.config, scope.state_dir, scope.account, scope.mailbox):
        if output == Format.JSONL:
            print_rows([row])
        else:
            if rows and row["account"] != rows[-1]["account"]:
                print(f"\nAccount {row['account']}")
            _show(row)
        rows.append(row)
    if output == Format.TABLE:
        counts = Counter(row["result"] for row in rows)
        print(f"\n{counted(counts['problem'], 'problem')}, {counted(counts['note'], 'note')}.")
    if failed := {row["check"] for row in rows if row["result"] == "problem"}:
        raise typer.Exit((UsageError if CONFIGURATION in failed else MailauditError).exit_code)


def _show(row: Check) -> None:
    """Long lines are wrapped only for a terminal, and never within a word, so that commands can be copied."""
    margin = _RESULT_WIDTH + _CHECK_WIDTH
    width = max(shutil.get_terminal_size().columns - margin, 30) if sys.stdout.isatty() else sys.maxsize
    lines = [
        line
        for text in (row["detail"], row["remedy"])
        for line in textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    ]
    result = typer.style(row["result"].ljust(_RESULT_WIDTH), fg=_COLOURS[row["result"]])
    typer.echo(result + row["check"].ljust(_CHECK_WIDTH) + f"\n{' ' * margin}".join(lines))
