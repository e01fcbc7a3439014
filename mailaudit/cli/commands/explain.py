import logging
from typing import Annotated

import typer

from mailaudit.audit import explain as job
from mailaudit.audit.explain_terminal import explanation_view
from mailaudit.cli import options
from mailaudit.cli.files import read_file
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_rows, print_view
from mailaudit.errors import SourceError
from mailaudit.findings.lookup import locate
from mailaudit.mail.reader import read_message
from mailaudit.sync.naming import as_ids
from mailaudit.sync.result import STALE
from mailaudit.views.row import as_row

log = logging.getLogger(__name__)


def explain(
    scope: Scope,
    id_: Annotated[str, typer.Argument(metavar="ID", help="Or a Message-ID, or - for a message on stdin.")],
    output: OutputFormat = Format.TABLE,
) -> None:
    works = scope.workspaces()
    message = read_message(read_file(id_)) if id_ == "-" else None
    try:
        ids = as_ids(works, [message.envelope if message else id_], required=message is None)
    except SourceError as error:
        if not (message and all(work.is_known() for work in works)):
            raise
        log.warning(STALE, error)
        ids = []
    if message and not ids:
        explanation = job.explain_unfiled(work := options.only_one(works), message)
    else:
        work, number = locate(works, ids[0])
        explanation = job.explain(work, number)
    if output == Format.JSONL:
        verdict = as_row(explanation.finding) if explanation.finding else {}
        print_rows([verdict | as_row(explanation) | {"account": work.name}])
    else:
        print_view(explanation_view(explanation))
