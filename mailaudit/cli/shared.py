"""Steps that several commands take."""

import logging
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli.output import Format, print_rows, print_view
from mailaudit.domain import Audit, Moved
from mailaudit.errors import MailauditError
from mailaudit.report.lines import describe_batch, describe_move, describe_sync

if TYPE_CHECKING:
    from mailaudit.config import Config
    from mailaudit.jobs.workspace import Workspace

log = logging.getLogger(__name__)

MOST_LISTED = 30
LARGE_MOVE = 20

Yes = Annotated[bool, typer.Option("--yes", help=f"Do not ask before moving more than {LARGE_MOVE} messages.")]


def ask_if_large(count: Callable[[], int], *, yes: bool) -> None:
    """Only at a terminal: a script cannot answer."""
    if not yes and sys.stdin.isatty() and sys.stderr.isatty() and (messages := count()) > LARGE_MOVE:
        typer.confirm(f"This moves {messages:,} messages. Go on?", abort=True, err=True)


def movable(planned: list[Moved]) -> int:
    return sum(not moved.problem for moved in planned)


def catch_up(work: "Workspace") -> None:
    from mailaudit.jobs.sync.run import sync

    log.info("%s", describe_sync(work.name, sync(work)))


def follow_replies(work: "Workspace", settings: "Config") -> None:
    from mailaudit.jobs.digest.replies import act_on_replies

    act_on_replies(work, settings)


def show_audit(result: Audit, output: Format, everything: bool) -> None:
    from mailaudit.report.rows import audited_row

    if output == Format.TABLE:
        from mailaudit.report.terminal.audit import audit_view

        print_view(audit_view(result, everything=everything))
        return
    if result.obstacle:
        log.info("%s", result.obstacle)
    print_rows(audited_row(one, result.account) for one in (result.verdicts if everything else result.findings))


def show_moves(results: list[tuple[str, Moved]], output: Format) -> None:
    from mailaudit.report.rows import moved_row

    if output == Format.JSONL:
        print_rows(moved_row(moved, name) for name, moved in results)
    elif len(results) > MOST_LISTED and len(dict(results)) == 1 and any(moved.batch for _, moved in results):
        print("\n".join(describe_batch([moved for _, moved in results])))
    else:
        print("\n".join(describe_move(moved) for _, moved in results))
    fail_unless_all_moved([moved for _, moved in results])


def fail_unless_all_moved(moves: list[Moved]) -> None:
    if failures := sum(bool(one.problem) for one in moves):
        raise MailauditError(
            f"{failures} of {len(moves)} were not moved, or not confirmed. `mailaudit history` shows what was."
        )
