"""The messages in an mbox file. The standard library's reader opens it for writing."""

import hashlib
import io
import os
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from mailaudit.folders.folder import Key
from mailaudit.mail.mime import MAX_LINES, MAX_MESSAGE_BYTES
from mailaudit.sources.local.formats.base import REVISED, Reader
from mailaudit.sources.local.formats.separators import HEAD, MboxMessage, Span, header_of, split, starts_like_mbox
from mailaudit.sources.local.packing import Content, Spool, as_declared

_DATED_SEPARATOR = re.compile(rb"\n\r?\nFrom \S{1,300} +\w{3} \w{3} .{0,60}\d\d:\d\d.{0,60}\n(?:>*From .*\n)*\Z")
_ESCAPED_FROM = re.compile(rb"^>(?=>*From )", re.MULTILINE)
# Thunderbird's bits for "expunged" and "marked as deleted on the server"; mutt's and Dovecot's D.
_DELETED = re.compile(
    rb"^(?:X-Mozilla-Status: *[0-9a-f]{3}[89a-f]|X-Mozilla-Status2: *[0-9a-f]{2}[2367abef]|X-Status: *\w*D)",
    re.MULTILINE | re.IGNORECASE,
)
_FLAG_HEADERS = re.compile(rb"^(?:X-Mozilla-[\w-]+|Status|X-Status|X-Keywords):.*\n", re.MULTILINE | re.IGNORECASE)


def holds_several(raw: bytes) -> bool:
    """Stricter than a scan, since a single message from a delivery agent has its From lines unquoted."""
    raw = raw if b"\n" in raw else raw.replace(b"\r", b"\n")
    if not starts_like_mbox(raw):
        return False
    later = islice(split(Content(io.BytesIO(raw), len(raw))), 1, None)
    return any(_DATED_SEPARATOR.search(raw, max(0, message.span.start - 2048), message.span.start) for message in later)


@dataclass(frozen=True)
class Mbox:
    spool: Spool | None = None  # for a file that has to be unpacked

    def watched(self, store: Path) -> list[Path]:
        return [store]

    def messages(self, store: Path) -> dict[Key, Reader]:
        return {
            (key if message.is_plain and not self.spool else REVISED + key): self.reader(store, key, message.span)
            for key, message in self.scan(store)
        }

    def scan(self, path: Path) -> Iterator[tuple[bytes, MboxMessage]]:
        """The live messages in file order, under names that outlast compacting and flag changes."""
        repeats: Counter[bytes] = Counter()
        with self._open(path) as content:
            for message in split(content):
                if not _DELETED.search(header_of(message.head)):
                    name = _name(message.head)
                    repeats[name] += 1
                    yield name + b"%d" % repeats[name], message

    def reader(self, path: Path, key: bytes, span: Span) -> Reader:
        return partial(self._read, path, key, span)

    def _read(self, path: Path, key: bytes, span: Span) -> tuple[bytes, None] | None:
        with self._open(path) as content:
            raw = content.read(span.start, min(span.stop, span.start + MAX_MESSAGE_BYTES + 1))
        if not key.startswith(_name(raw[:HEAD])):
            return None
        raw = _ESCAPED_FROM.sub(b"", raw, count=MAX_LINES)
        return as_declared(raw.decode(errors="replace")) if content.was_utf16 else raw, None

    @contextmanager
    def _open(self, path: Path) -> Iterator[Content]:
        if self.spool:
            yield self.spool.unpacked(path)
            return
        with path.open("rb") as file:
            yield Content(file, os.fstat(file.fileno()).st_size)


def _name(head: bytes) -> bytes:
    return hashlib.sha256(_FLAG_HEADERS.sub(b"", head)[: HEAD // 2].rstrip()).digest()[:12]
