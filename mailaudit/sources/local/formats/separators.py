"""Where the messages of an mbox begin and end. Not every writer quotes "From " in a text."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from mailaudit.sources.local.packing import Content

HEAD = 16 << 10
_BLOCK = 4 << 20
_OVERLAP = 4096

# Exporters put their own From line before the one that was there, which they may quote.
_FROM_LINES = (
    rb"(?P<before>From [^\n]{0,400}\d:\d\d[^\n]{0,60}\n)?(?P<line>From [^\n]{0,500}\n)"
    rb"(?P<after>(?:>{1,3}From [^\n]{0,500}\n){0,3})(?=>?[A-Za-z][\w-]{0,80}:)"
)
_CANDIDATE = re.compile(rb"\n(?:\xef\xbb\xbf)?(?=From )" + _FROM_LINES)
_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*" + _FROM_LINES)
_DATED = re.compile(
    rb"From \S+(?: at \S+)? +\w{3} \w{3} +\d\d? (?:\d{4} )?\d\d?:\d\d(?::\d\d)?(?: +[-+A-Z\d()]+){0,3}\s*$"
)
_HAS_TIME_AND_YEAR = re.compile(rb"(?=.*\d:\d\d).*\b\d{4}\b")
_BARE = re.compile(rb"From +(?:-|\S+@\S+|MAILER-DAEMON)?\s*$")
_OF_A_PATCH = re.compile(rb"From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001")
_BY_MACHINES = {b"message-id", b"received", b"return-path", b"delivered-to", b"x-mozilla-status", b"x-gm-thrid"}
_USUAL = {*_BY_MACHINES, b"from", b"to", b"cc", b"subject", b"date", b"mime-version", b"content-type"}
_NAME = re.compile(rb"(?m)^>?([\w-]+):")
_LENGTH = re.compile(rb"(?i)\ncontent-length:[ \t]*(\d{1,12})\s")
_BLANK_LINE = re.compile(rb"\n\r?\n")


class Span(NamedTuple):
    start: int
    stop: int


class MboxMessage(NamedTuple):
    span: Span
    head: bytes
    is_plain: bool  # it runs from one single From line to the very next


class _FromLine(NamedTuple):
    start: int
    stop: int
    line: bytes
    is_doubled: bool


def starts_like_mbox(start: bytes) -> bool:
    return bool(_START.match(start))


def header_of(head: bytes) -> bytes:
    return _BLANK_LINE.split(head, 1)[0]


def split(content: Content) -> Iterator[MboxMessage]:
    candidates = list(_from_lines(content))
    starts = [*(candidate.start for candidate in candidates), content.size]
    at, was_doubled = 0, False
    while at < len(candidates):
        this = candidates[at]
        head = content.read(this.stop, this.stop + HEAD)
        after = _after_its_length(content, this, head, starts) or at + 1
        while after < len(candidates) and not _separates(content, candidates[after], this):
            after += 1
        # Whatever follows a doubled first line is in a file that did not look like an mbox.
        was_doubled = was_doubled or (at == 0 and this.is_doubled)
        is_plain = after == at + 1 and not (
            was_doubled or any(candidate.is_doubled for candidate in candidates[at : after + 1])
        )
        yield MboxMessage(Span(this.stop, starts[after]), head[: starts[after] - this.stop], is_plain)
        at = after


def _after_its_length(content: Content, this: _FromLine, head: bytes, starts: list[int]) -> int | None:
    """The candidate at which Content-Length ends the message. A length that ends anywhere else is wrong."""
    blank = _BLANK_LINE.search(head)
    if not (blank and (length := _LENGTH.search(b"\n" + head[: blank.end()]))):
        return None
    stop = this.stop + blank.end() + int(length[1])
    after = bisect_left(starts, stop)
    is_right = after < len(starts) and starts[after] - stop <= 4 and not content.read(stop, starts[after]).strip()
    return after if is_right else None


def _separates(content: Content, candidate: _FromLine, last: _FromLine) -> bool:
    line = candidate.line
    is_pasted_patch = _OF_A_PATCH.match(line) and not _OF_A_PATCH.match(last.line)
    if _DATED.match(line) and not is_pasted_patch:
        return True
    header = header_of(content.read(candidate.stop, candidate.stop + HEAD))
    names = _USUAL.intersection(_NAME.findall(header.lower()))
    if is_pasted_patch:
        return bool(names & _BY_MACHINES)
    if _BARE.match(line) or line == last.line:
        return bool(names)
    return len(names) > 1 and bool(
        names & _BY_MACHINES or _HAS_TIME_AND_YEAR.match(line) or not _HAS_TIME_AND_YEAR.match(last.line)
    )


def _from_lines(content: Content) -> Iterator[_FromLine]:
    window, offset = b"\n", -1  # the line break lets the first line match
    for at in range(0, content.size, _BLOCK):
        window += content.read(at, at + _BLOCK)
        searched = 0
        for found in _CANDIDATE.finditer(window):
            searched = found.end()
            is_doubled = bool(found["before"] or found["after"])
            yield _FromLine(offset + found.start() + 1, offset + searched, found["line"], is_doubled)
        drop = max(searched, len(window) - _OVERLAP)
        window, offset = window[drop:], offset + drop
