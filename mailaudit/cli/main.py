"""The mailaudit command."""

import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from mailaudit.cli import advising, answering, auditing, pairing, review, serving, setup
from mailaudit.cli.output import start_logging
from mailaudit.errors import MailauditError, describe_fault

log = logging.getLogger(__name__)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    *(auditing.demo, setup.setup, auditing.audit, review.review, advising.explain),
    *(answering.keep, answering.move, answering.undo),
    *(
        advising.suggest,
        advising.folders,
        advising.advice,
        advising.evaluate,
        auditing.outliers,
        auditing.sync,
        auditing.inspect,
    ),
    *(serving.run, serving.digest, serving.status, pairing.addon, pairing.pair, serving.erase),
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
    # Hundreds of thousands of small objects stay alive to the end; looking them over again and again is slow.
    gc.set_threshold(50_000, 20, 20)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        app(prog_name="mailaudit")
    except MailauditError as error:
        log.error("mailaudit: %s", error)
        sys.exit(error.exit_code)
    except Exception as error:
        if os.environ.get("MAILAUDIT_TRACEBACK"):
            raise
        log.error("mailaudit: %s", describe_fault(error))
        sys.exit(1)
