"""One message in a file."""

import os
import re
from functools import partial
from pathlib import Path

from mailaudit.domain import Key
from mailaudit.sources.local.formats.base import Reader
from mailaudit.text.mime import MAX_MESSAGE_BYTES

_MESSAGE_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*[A-Za-z][\w-]*:")
_MAIL_HEADER = re.compile(rb"^(?:from|message-id|received|return-path):", re.MULTILINE | re.IGNORECASE)


def starts_like_one(start: bytes) -> bool:
    return bool(_MESSAGE_START.match(start) and _MAIL_HEADER.search(start))


def watched(store: Path) -> list[Path]:
    return [store]


def messages(store: Path) -> dict[Key, Reader]:
    status = store.stat()
    return {os.fsencode(f"{store.name}/{status.st_size}/{status.st_mtime_ns}"): partial(read, store)}


def read(path: Path | str) -> tuple[bytes, float]:
    with Path(path).open("rb") as file:
        status = os.fstat(file.fileno())
        return file.read(min(status.st_size, MAX_MESSAGE_BYTES + 1)), status.st_mtime
