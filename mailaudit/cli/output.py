"""Results go to stdout; progress and logs go to stderr."""

import io
import json
import logging
import sys
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from rich import progress
from rich.console import Console, RenderableType

from mailaudit.errors import UsageError
from mailaudit.progress import Advance
from mailaudit.views.plain import inert, one_line
from mailaudit.views.row import as_row

log = logging.getLogger(__name__)

PIPED_WIDTH = 140


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time: a progress bar swaps sys.stderr to print above itself.
        print(inert(self.format(record)), file=sys.stderr, flush=True)


def prepare_streams() -> None:
    """Windows would give pipes and files a code page that lacks most letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8" if sys.platform == "win32" else None, errors="replace")
    if sys.platform == "win32" and isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
        # PowerShell may send a byte order mark first.
        sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace")


def start_logging() -> None:
    logger = logging.getLogger("mailaudit")
    logger.handlers, logger.propagate = [_ToStderr()], False
    logger.setLevel(logging.INFO)


def be_verbose(asked: bool) -> None:
    """Only mailaudit's own log: those of the libraries quote mail."""
    if asked:
        logger = logging.getLogger("mailaudit")
        logger.setLevel(logging.DEBUG)
        logger.handlers[0].setFormatter(logging.Formatter("%(asctime)s.%(msecs)03d %(message)s", "%H:%M:%S"))


def print_rows(rows: Iterable[object]) -> None:
    for row in rows:
        print(json.dumps(row if isinstance(row, dict) else as_row(row), allow_nan=False, default=datetime.isoformat))


def print_lines(lines: Iterable[str], otherwise: str) -> None:
    print("\n".join(map(one_line, lines)) or otherwise)


def print_heading(account: str, accounts: Sized) -> None:
    if len(accounts) > 1:
        print(f"\n== {one_line(account)} ==")


def write_private(path: Path, content: bytes) -> None:
    """For files that hold subjects or other parts of mail."""
    try:
        path.touch(0o600)
        path.write_bytes(content)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another file.") from None
    log.info("Wrote %s.", path)


def print_view(view: Iterable[RenderableType]) -> None:
    console = Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else PIPED_WIDTH)
    for part in view:
        console.print(part)


@contextmanager
def progress_bar(description: str, total: int | None) -> Iterator[Advance]:
    log.debug("%s%s", description, "" if total is None else f": {total:,}")
    if not sys.stderr.isatty() or total == 0:
        yield lambda steps, folder="": None
        return

    counts = (
        [progress.MofNCompleteColumn(), progress.TimeRemainingColumn()] if total else [progress.TimeElapsedColumn()]
    )
    columns = [progress.TextColumn("{task.description}"), progress.BarColumn(), *counts]
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(description, total=total)
        yield lambda steps, folder="": bars.advance(task, steps)
