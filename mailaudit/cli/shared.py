"""Steps that several commands take."""

import logging
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated

import typer

from mailaudit.accounts.workspace import Workspace
from mailaudit.cli.output import Format, print_rows
from mailaudit.errors import MailauditError
from mailaudit.plans.moved import Moved
from mailaudit.plans.terminal import describe_batch, describe_move
from mailaudit.sync.result import describe_sync
from mailaudit.sync.run import sync
from mailaudit.views.plain import one_line

log = logging.getLogger(__name__)

MOST_LISTED = 30
LARGE_MOVE = 20

Yes = Annotated[bool, typer.Option("--yes", help=f"Do not ask before moving more than {LARGE_MOVE} messages.")]


def ask_if_large(count: Callable[[], int], *, yes: bool) -> None:
    """Only at a terminal: a script cannot answer."""
    if not yes and sys.stdin.isatty() and sys.stderr.isatty() and (messages := count()) > LARGE_MOVE:
        typer.confirm(f"This moves {messages:,} messages. Go on?", abort=True, err=True)


def choose(keys: Mapping[str, str], lead: str = "") -> str:
    """keys: what each does. The end of the input is "q"."""
    print(one_line(f"{lead} {'  '.join(f'[{key}] {does}' for key, does in keys.items())}".strip()), flush=True)
    while (key := _read_key()) not in keys:
        pass
    return key


def _read_key() -> str:
    return (typer.getchar() if sys.stdin.isatty() else sys.stdin.read(1) or "q").lower()


def movable(planned: Sequence[Moved]) -> int:
    return sum(not moved.problem for moved in planned)


def catch_up(work: Workspace) -> None:
    log.info("%s", describe_sync(sync(work)))


def show_moves(moves: Sequence[Moved], output: Format) -> None:
    if output == Format.JSONL:
        print_rows(moves)
    elif len(moves) > MOST_LISTED and len({moved.account for moved in moves}) == 1 and any(m.batch for m in moves):
        print("\n".join(describe_batch(moves)))
    else:
        print("\n".join(map(describe_move, moves)) or "Nothing was moved.")
    fail_unless_all_moved(moves)


def fail_unless_all_moved(moves: Sequence[Moved]) -> None:
    if failures := len(moves) - movable(moves):
        raise MailauditError(
            f"{failures} of {len(moves)} were not moved, or not confirmed. `mailaudit history` shows what was."
        )
