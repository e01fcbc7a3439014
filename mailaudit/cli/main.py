"""The mailaudit command."""

import atexit
import gc
import logging
import os
import sys
from importlib.metadata import version
from typing import Annotated

import typer

from mailaudit.cli.loading import Commands, Verbose
from mailaudit.cli.output import be_verbose, prepare_streams, start_logging
from mailaudit.errors import MailauditError, describe_fault

log = logging.getLogger(__name__)

app = typer.Typer(cls=Commands, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"mailaudit {version('mailaudit')}")
        raise typer.Exit


@app.callback()
def _before(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
    verbose: Verbose = False,
) -> None:
    """Helps you file your mail: suggests folders, sorts backlogs, and finds what went to the wrong place."""
    be_verbose(verbose)


def main() -> None:
    start_logging()
    # Hundreds of thousands of small objects stay alive to the end; looking them over again and again is slow.
    gc.set_threshold(50_000, 20, 20)
    atexit.register(gc.freeze)
    prepare_streams()
    try:
        app(prog_name="mailaudit", windows_expand_args=False)
    except MailauditError as error:
        log.error("mailaudit: %s", error)
        sys.exit(error.exit_code)
    except Exception as error:
        if os.environ.get("MAILAUDIT_TRACEBACK"):
            raise
        log.error("mailaudit: %s", describe_fault(error))
        sys.exit(1)
