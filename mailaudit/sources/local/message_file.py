"""One message, from a file in any of the forms in which programs save one."""

import io
import re
from typing import IO

from mailaudit.mail.mime import MAX_MESSAGE_BYTES
from mailaudit.sources.local import apple, packing, skipped
from mailaudit.sources.local.unreadable import Unreadable

COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
MAX_PIPED_BYTES = 256 << 20

_HEADER = re.compile(rb"[A-Za-z][\w-]*:")
_ENVELOPE_LINES = re.compile(rb"(?:\xef\xbb\xbf)?(?:From [^\n]*\n)?(?:>+From [^\n]*\n){1,3}(?=[A-Za-z][\w-]*:)")


def message_in(file: IO[bytes], name: str) -> bytes:
    """As RFC 822, and cut just past the limit of size. Raises Unreadable."""
    start = file.read(packing.START_BYTES)
    if _HEADER.match(start) and b"\0" not in start:
        return start + _rest(file, MAX_MESSAGE_BYTES + 1 - len(start))
    if not file.seekable() or file.tell() != len(start):
        file = _in_memory(start, file)
    file.seek(0)
    with packing.decompressed(file) as stream:
        start = stream.read(packing.START_BYTES)
        if remedy := skipped.remedy_for(start, name):
            raise Unreadable(remedy)
        if start.startswith(COMPOUND_FILE):
            from mailaudit.sources.local.outlook import as_rfc822  # noqa: PLC0415 (40 ms)

            return as_rfc822(file if stream is file else _in_memory(start, stream))
        utf16 = packing.utf16_in(start)
        raw = start + _rest(stream, (MAX_MESSAGE_BYTES + 2) * (2 if utf16 else 1) - len(start))
    if utf16:
        raw = packing.as_declared(raw.decode(utf16, "replace"))
    raw = apple.without_wrapping(raw)
    return raw[lines.end() :] if (lines := _ENVELOPE_LINES.match(raw)) else raw


def _in_memory(start: bytes, stream: IO[bytes]) -> IO[bytes]:
    if not start.startswith(COMPOUND_FILE):
        return io.BytesIO(start + _rest(stream, 2 * MAX_MESSAGE_BYTES))
    whole = start + _rest(stream, MAX_PIPED_BYTES)
    if len(whole) > MAX_PIPED_BYTES:
        raise Unreadable(f"an Outlook message of more than {MAX_PIPED_BYTES >> 20} MB. Give it as a plain file")
    return io.BytesIO(whole)


def _rest(stream: IO[bytes], most: int) -> bytes:
    # One read would allocate all that it may get.
    blocks = []
    while most > 0 and (block := stream.read(min(most, 1 << 16))):
        blocks.append(block)
        most -= len(block)
    return b"".join(blocks)
