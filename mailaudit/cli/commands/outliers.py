from typing import Annotated

import typer

from mailaudit.audit import outliers as job
from mailaudit.audit.terminal import outliers_table
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_rows, print_view
from mailaudit.cli.shared import catch_up


def outliers(
    scope: Scope,
    folder: str,
    output: OutputFormat = Format.TABLE,
    limit: Annotated[int, typer.Option(min=1, help="How many to list.")] = 20,
    everything: Annotated[bool, typer.Option("--all", help="List every message of the folder.")] = False,
) -> None:
    catch_up(work := scope.only_workspace())
    found = job.outliers(work, folder, None if everything else limit)
    if output == Format.JSONL:
        print_rows(found)
    else:
        print_view([outliers_table(found)])
