import logging
from collections.abc import Sequence
from functools import partial

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli import options
from mailaudit.cli.options import OutputFormat, Scope
from mailaudit.cli.output import Format, print_rows
from mailaudit.digest.replies.run import act_on_replies
from mailaudit.errors import SourceError, StateError
from mailaudit.filing.auto import file_new_mail
from mailaudit.mail.message import Message
from mailaudit.model.suggestion import Ranking
from mailaudit.sync import run as job
from mailaudit.sync.result import describe_sync
from mailaudit.views.plain import counted, one_line

log = logging.getLogger(__name__)


def sync(
    scope: Scope,
    output: OutputFormat = Format.TABLE,
) -> None:
    settings = scope.settings()

    def sync_one(work: Workspace) -> None:
        synced = job.sync(work)
        if output == Format.JSONL:
            print_rows([synced])
        else:
            print(describe_sync(synced))
        act_on_replies(work, settings)
        _file(work)
        if synced.unforgotten:
            raise StateError(synced.unforgotten)
        if synced.problems:
            raise SourceError(
                f"{counted(len(synced.problems), 'folder')} could not be read. Try again, or exclude them."
            )

    options.for_each(scope.workspaces(), sync_one)


def _file(work: Workspace) -> None:
    for moved in file_new_mail(work, partial(_suggest, work)).moved:
        if moved.problem:
            log.info("Could not file %s: %s.", moved.envelope.id, moved.problem)
        else:
            log.info("%s", one_line(f"Filed {moved.envelope.id} in {moved.target}."))


def _suggest(work: Workspace, messages: Sequence[Message]) -> list[Ranking]:
    from mailaudit.learning.suggest import suggest_for  # noqa: PLC0415 (a plain sync needs no NumPy)

    return suggest_for(work, messages)
