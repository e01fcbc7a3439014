"""Messages that are handed over in files, or on standard input."""

import codecs
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import typer

from mailaudit.errors import UsageError
from mailaudit.sources.local.formats.mbox import holds_several
from mailaudit.sources.local.message_file import message_in
from mailaudit.sources.local.unreadable import Unreadable

log = logging.getLogger(__name__)


@contextmanager
def files_in(files: list[str], *, one_message: bool = True) -> Iterator[Iterator[tuple[str, bytes]]]:
    """A file that is of no use does not stop the others, but decides the exit code."""
    useless = []

    def read() -> Iterator[tuple[str, bytes]]:
        for file in files:
            try:
                yield file, read_file(file, one_message=one_message)
            except UsageError as error:
                log.error("mailaudit: %s", error)
                useless.append(file)

    yield read()
    if useless:
        raise typer.Exit(UsageError.exit_code)


def read_file(file: str, *, one_message: bool = True) -> bytes:
    """one_message: whether to refuse a file that holds none, or several."""

    name = "Standard input" if file == "-" else file
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            raw = message_in(stream, "FILE" if file == "-" else file)
    except Unreadable as error:
        raise UsageError(f"{name}: {error}.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}. Give a file that holds one message.") from None
    if one_message and not raw.removeprefix(codecs.BOM_UTF8).strip():
        raise UsageError(f"{name} is empty. Give one message.")
    if one_message and holds_several(raw):
        raise UsageError(f"{name} is an mbox of several messages. Give one at a time, as `formail -s` does.")
    return raw
