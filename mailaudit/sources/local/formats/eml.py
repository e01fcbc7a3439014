"""One message in a file."""

import io
import os
import re
from functools import partial
from pathlib import Path

from mailaudit.folders.folder import Key
from mailaudit.sources.local.formats.base import Reader
from mailaudit.sources.local.message_file import message_in
from mailaudit.sources.local.unreadable import Unreadable, UnreadableFile

_MESSAGE_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*[A-Za-z][\w-]*:")
_MAIL_HEADER = re.compile(rb"^(?:from|message-id|received|return-path):", re.MULTILINE | re.IGNORECASE)


def starts_like_one(start: bytes) -> bool:
    return bool(_MESSAGE_START.match(start) and _MAIL_HEADER.search(start))


def watched(store: Path) -> list[Path]:
    return [store]


def messages(store: Path) -> dict[Key, Reader]:
    return {key_of(store): partial(read, store)}


def key_of(path: Path) -> bytes:
    status = path.stat()
    return os.fsencode(f"{path.name}/{status.st_size}/{status.st_mtime_ns}")


def read(path: Path | str) -> tuple[bytes, float]:
    with open(path, "rb", buffering=io.DEFAULT_BUFFER_SIZE) as file:  # noqa: PTH123, since making a Path takes longer than the call
        try:
            return message_in(file, str(path)), os.fstat(file.fileno()).st_mtime
        except Unreadable as error:
            raise UnreadableFile(Path(path), str(error)) from None
