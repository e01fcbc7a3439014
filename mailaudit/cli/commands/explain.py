import logging
from typing import Annotated

import typer

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows, print_view
from mailaudit.errors import SourceError

log = logging.getLogger(__name__)


def explain(
    id_: Annotated[str, typer.Argument(metavar="ID", help="Or a Message-ID, or - for a message on stdin.")],
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Show why a message is, or is not, a finding."""
    from mailaudit.jobs.answers.lookup import locate
    from mailaudit.jobs.audit import explain as job
    from mailaudit.jobs.learning.asking import STALE
    from mailaudit.jobs.sync.naming import as_ids
    from mailaudit.report.rows import explained_row
    from mailaudit.report.terminal.reasons import explanation_view
    from mailaudit.text.message import read_message

    works = options.workspaces(config, state, account, mailbox)
    message = read_message(options.read_file(id_)) if id_ == "-" else None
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
        print_rows([explained_row(explanation, work.name)])
    else:
        print_view(explanation_view(explanation))
