"""Finding the messages in an mbox file. The standard library's reader opens it for writing."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mailaudit.domain import Key
from mailaudit.sources.local.formats.base import Reader
from mailaudit.text.mime import MAX_LINES, MAX_MESSAGE_BYTES

_BLOCK = 4 << 20
_HEAD = 16 << 10
# Not every writer escapes "From " in a text, so a header must follow.
_SEPARATOR = re.compile(rb"\n(?:\xef\xbb\xbf)?From [^\n]{0,500}\n(?=>?[A-Za-z][\w-]{0,80}:)")
_DATED_SEPARATOR = re.compile(
    rb"\n\r?\nFrom \S{1,300} +\w{3} \w{3} [^\n]{0,60}\d\d:\d\d[^\n]{0,60}\n[A-Za-z][\w-]{0,80}:"
)
_OVERLAP = 1024
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*From [^\n]*\n>?[A-Za-z][\w-]*:")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_ESCAPED_FROM = re.compile(rb"^>(?=>*From )", re.MULTILINE)
# Thunderbird's bits for "expunged" and "marked as deleted on the server"; mutt's and Dovecot's D.
_DELETED = re.compile(
    rb"^(?:X-Mozilla-Status: *[0-9a-f]{3}[89a-f]|X-Mozilla-Status2: *[0-9a-f]{2}[2367abef]|X-Status: *\w*D)",
    re.MULTILINE | re.IGNORECASE,
)
_FLAG_HEADERS = re.compile(rb"^(?:X-Mozilla-[\w-]+|Status|X-Status|X-Keywords):.*\n", re.MULTILINE | re.IGNORECASE)


class Span(NamedTuple):
    start: int
    stop: int


def starts_like_one(start: bytes) -> bool:
    return bool(_START.match(start))


def holds_several(raw: bytes) -> bool:
    """Stricter than a scan, since a single message from a delivery agent has its From lines unquoted."""
    return starts_like_one(raw) and bool(_DATED_SEPARATOR.search(raw))


def watched(store: Path) -> list[Path]:
    return [store]


def messages(store: Path) -> dict[Key, Reader]:
    return {key: partial(_read, store, key, span) for key, span in scan(store).items()}


def is_marked_deleted(raw: bytes) -> bool:
    return bool(_DELETED.search(_BLANK_LINE.split(raw[:_HEAD], 1)[0]))


def scan(path: Path) -> dict[bytes, Span]:
    """The live messages in file order, under names that outlast compacting and flag changes."""
    found: dict[bytes, Span] = {}
    repeats: Counter[bytes] = Counter()
    with path.open("rb") as file:
        for span in list(_spans(file)):
            file.seek(span.start)
            head = file.read(min(_HEAD, span.stop - span.start))
            if not is_marked_deleted(head):
                name = _name(head)
                repeats[name] += 1
                found[name + b"%d" % repeats[name]] = span
    return found


def _read(path: Path, key: bytes, span: Span) -> tuple[bytes, None] | None:
    with path.open("rb") as file:
        file.seek(span.start)
        raw = file.read(min(span.stop - span.start, MAX_MESSAGE_BYTES + 1))
    return (_ESCAPED_FROM.sub(b"", raw, count=MAX_LINES), None) if key.startswith(_name(raw[:_HEAD])) else None


def _name(head: bytes) -> bytes:
    return hashlib.sha256(_FLAG_HEADERS.sub(b"", head)[: _HEAD // 2].rstrip()).digest()[:12]


def _spans(file: BinaryIO) -> Iterator[Span]:
    start: int | None = None
    window, offset = b"\n", -1  # the line break lets the first line match
    while block := file.read(_BLOCK):
        window += block
        searched = 0
        for separator in _SEPARATOR.finditer(window):
            if start is not None:
                yield Span(start, offset + separator.start() + 1)
            start, searched = offset + separator.end(), separator.end()
        drop = max(searched, len(window) - _OVERLAP)
        window, offset = window[drop:], offset + drop
    if start is not None:
        yield Span(start, offset + len(window))
