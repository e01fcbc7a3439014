"""The mailaudit command."""

import io
import logging
import os
import sys
import traceback
from pathlib import Path
from typing import Annotated

import typer

from mailaudit.cli import advising, auditing
from mailaudit.cli.output import start_logging
from mailaudit.errors import MailauditError

log = logging.getLogger(__name__)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    auditing.demo,
    auditing.audit,
    advising.explain,
    advising.suggest,
    advising.folders,
    advising.advice,
    advising.evaluate,
    auditing.sync,
    auditing.inspect,
):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"mailaudit {version('mailaudit')}")
        raise typer.Exit


@app.callback()
def _before(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Finds misfiled and stray mail in your folders."""


def main() -> None:
    start_logging()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="mailaudit")
    except MailauditError as error:
        log.error("mailaudit: %s", error)
        sys.exit(error.exit_code)
    except OSError as error:
        log.error("mailaudit: %s%s.", error.strerror or error, f": {error.filename}" if error.filename else "")
        sys.exit(1)
    except Exception as error:
        if os.environ.get("MAILAUDIT_TRACEBACK"):
            raise
        # The error's own words might quote mail.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        log.error(
            "mailaudit: an internal error (%s in %s, line %s). Please report it; MAILAUDIT_TRACEBACK=1 shows more.",
            *(type(error).__name__, Path(frame.filename).name, frame.lineno),
        )
        sys.exit(1)
