"""The mailaudit command."""

import gc
import inspect
import io
import logging
import os
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated, Any

import typer

from mailaudit.cli.output import be_verbose, start_logging
from mailaudit.errors import MailauditError, describe_fault

log = logging.getLogger(__name__)

# In the order of --help. Each is the function of that name in its module under commands/.
COMMANDS = """demo setup audit review explain keep move undo history suggest folders advice evaluate outliers sync
    inspect run digest status addon pair erase"""

Verbose = Annotated[
    bool, typer.Option("--verbose", "-v", help="Log each step with its time. No mail text or secret is logged.")
]


def _with_verbose(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(verbose: bool, **arguments: Any) -> None:
        be_verbose(verbose)
        command(**arguments)

    signature = inspect.signature(command)
    option = inspect.Parameter("verbose", inspect.Parameter.KEYWORD_ONLY, default=False, annotation=Verbose)
    run.__signature__ = signature.replace(parameters=[*signature.parameters.values(), option])  # type: ignore[attr-defined]
    run.__annotations__ = command.__annotations__ | {"verbose": Verbose}
    return run


app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for name in COMMANDS.split():
    app.command()(_with_verbose(getattr(import_module(f"mailaudit.cli.commands.{name}"), name)))


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"mailaudit {version('mailaudit')}")
        raise typer.Exit


@app.callback()
def _before(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
    verbose: Verbose = False,
) -> None:
    """Finds misfiled and stray mail in your folders."""
    be_verbose(verbose)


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
