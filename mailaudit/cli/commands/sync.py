import logging
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from mailaudit.cli import options
from mailaudit.cli.options import AccountName, ConfigFile, Mailbox, OutputFormat, StateDir
from mailaudit.cli.output import Format, print_rows
from mailaudit.cli.shared import follow_replies
from mailaudit.domain import AutoFile, Message, Ranking
from mailaudit.errors import SourceError, StateError
from mailaudit.report.lines import describe_sync
from mailaudit.report.plain import counted, one_line

if TYPE_CHECKING:
    from mailaudit.jobs.workspace import Workspace

log = logging.getLogger(__name__)


def sync(
    config: ConfigFile = None,
    state: StateDir = None,
    account: AccountName = None,
    mailbox: Mailbox = None,
    output: OutputFormat = Format.TABLE,
) -> None:
    """Fetch what is new, and follow moves and deletions. Moves mail only for auto_file and replies to digests."""
    from mailaudit.jobs.sync import run as job
    from mailaudit.report.rows import synced_row

    settings = options.read_config(config, mailbox)

    def sync_one(work: "Workspace") -> None:
        synced = job.sync(work)
        if output == Format.JSONL:
            print_rows([synced_row(synced, work.name)])
        else:
            print(describe_sync(work.name, synced))
        follow_replies(work, settings)
        _file(work)
        if synced.unforgotten:
            raise StateError(synced.unforgotten)
        if synced.problems:
            raise SourceError(
                f"{counted(len(synced.problems), 'folder')} could not be read. Try again, or exclude them."
            )

    options.for_each(options.workspaces(config, state, account, mailbox), sync_one)


def _file(work: "Workspace") -> None:
    from mailaudit.jobs.filing.claim import stand_down

    if work.account.auto_file == AutoFile.OFF:
        stand_down(work)
        return
    from mailaudit.jobs.filing.auto import file_new_mail  # with NumPy, which a plain sync does without

    for moved in file_new_mail(work, partial(_suggest, work)).moved:
        if moved.problem:
            log.info("Could not file %s: %s.", moved.envelope.id, moved.problem)
        else:
            log.info("%s", one_line(f"Filed {moved.envelope.id} in {moved.target}."))


def _suggest(work: "Workspace", messages: Sequence[Message]) -> list[Ranking]:
    from mailaudit.jobs.learning.suggest import suggest_for

    return suggest_for(work, messages)
