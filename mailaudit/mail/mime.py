"""The MIME tree of a message, in one pass and within limits.

It splits a message, however damaged, where the email package's parser does: fingerprints hang on that. That parser
tries every open boundary on every line, and copies the message several times.
"""

import re
from contextlib import suppress
from email.policy import compat32
from itertools import groupby, islice
from operator import itemgetter

from mailaudit.mail.budget import Budget
from mailaudit.mail.part import UNFETCHED_HEADER, Part
from mailaudit.mail.relays import DELIVERY_HEADERS, MAX_DELIVERED_TO, RELAY_HEADERS
from mailaudit.mail.writer import WRITER_HEADERS

MAX_MESSAGE_BYTES = 32 << 20
MAX_LINES = 500_000
MAX_HEADERS = 10_000
MAX_PARTS = 2_000
MAX_DEPTH = 50
MAX_FIELD_CHARS = 64_000
MAX_PARAMETERS = 200

_PART_HEADERS = f"content-type|content-disposition|content-transfer-encoding|{UNFETCHED_HEADER}"
_ENVELOPE_HEADERS = "message-id|date|from|to|cc|subject|references|in-reply-to|list-id"
_USED_NAMES = sorted([*f"{_PART_HEADERS}|{_ENVELOPE_HEADERS}".split("|"), *WRITER_HEADERS, *RELAY_HEADERS])
# Grouped by their first letter, so that a line is not tried against every name.
_GROUPED_NAMES = "|".join(
    f"{first}(?:{'|'.join(name[1:] for name in names)})" for first, names in groupby(_USED_NAMES, itemgetter(0))
)
_USED_HEADER = re.compile(rf"\n(?![ \t])({_GROUPED_NAMES}):[ \t]*".encode(), re.IGNORECASE)
_TIMES_READ = dict.fromkeys(map(str.encode, DELIVERY_HEADERS), MAX_DELIVERED_TO)
_ANY_HEADER = re.compile(rb"\n[!-9;-~]+:")
_HEADER_START = rb"From |[!-9;-~]*:|[ \t]"
_HEADER_LINE = re.compile(_HEADER_START)
# A boundary with a colon in it looks like a header.
_AFTER_HEADERS = re.compile(rb"\n(?:(--[!-9;-~]*:[^\n]*)|(?!%s))" % _HEADER_START)
_FIELD_END = re.compile(rb"\n(?![ \t])")
_BLANK_OR_DASHES = re.compile(rb"\n(--[^\n]*|(?=\r?\n))")
_DASHES = re.compile(rb"\n(--[^\n]*)")
_PADDING = b" \t\r"
_LONE_CR = re.compile(rb"\r(?!\n)")
_BEFORE_THE_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?\s*")


class _PastLimit(Exception):
    pass


def parse(raw: bytes, budget: Budget) -> Part:
    """The tree as far as the limits allow. The budget is told which of them cut it."""
    splitter = _Splitter(_within_size(raw, budget), budget)
    top: list[Part] = []
    try:
        splitter.read_part(top, depth=0)
    except _PastLimit as limit:
        budget.note(str(limit))
    except (ValueError, TypeError, LookupError):
        budget.note("its MIME structure is damaged")
    return top[0] if top else Part({}, "text/plain", budget)


class _Splitter:
    def __init__(self, raw: bytes, budget: Budget) -> None:
        self._raw, self._budget = memoryview(raw), budget
        # For searching: the same offsets, with every line ending in LF.
        self._lines = _with_lf_for_lone_cr(raw)
        start = _BEFORE_THE_HEADERS.match(raw)
        self._at = start.end() if start else 0  # always the start of a line
        self._closers: frozenset[bytes] = frozenset()  # the boundary lines of the multiparts around
        self._blank_line_closes = False
        self._from_line = b""  # a "From " line that ended the headers is the body's first
        self._line_at, self._line_text = -1, b""
        self._last_leaf: Part | None = None

    def read_part(self, siblings: list[Part], depth: int, default_type: str = "text/plain") -> None:
        self._budget.parts += 1
        if self._budget.parts > MAX_PARTS:
            raise _PastLimit(f"it has more than {MAX_PARTS:,} parts")
        if depth > MAX_DEPTH:
            raise _PastLimit(f"it is nested more than {MAX_DEPTH} deep")
        headers, too_many = self._read_headers()
        part = Part(headers, default_type, self._budget)
        siblings.append(part)
        if too_many:
            raise _PastLimit(f"it has more than {MAX_HEADERS:,} headers")
        self._last_leaf = None
        if part.content_type == "message/delivery-status":
            self._read_status_blocks(part, depth)
        elif part.main_type == "message":
            start = self._at
            self.read_part(part.children, depth + 1)
            part.body = self._raw[start : self._at]  # for one that is encoded, against the standard
        elif part.main_type == "multipart":
            self._read_multipart(part, depth)
        else:
            part.body, self._last_leaf = self._read_until(self._closers), part

    def _read_headers(self) -> tuple[dict[str, str], bool]:
        lines, start = self._lines, self._at
        if _HEADER_LINE.match(lines, start) and not self._at_end():
            self._skip_to(_AFTER_HEADERS, self._closers)
        stop = self._at
        last_line = max(start, lines.rfind(b"\n", start, max(start, stop - 1)) + 1)
        ends_in_from = (last_line > start or self._from_line) and lines.startswith(b"From ", last_line, stop)
        self._from_line = bytes(self._raw[last_line:stop]) if ends_in_from else b""
        if self._at_blank_line() and not self._at_end():
            self._skip_line()
        return self._fields(start, stop)

    def _fields(self, start: int, stop: int) -> tuple[dict[str, str], bool]:
        block = b"".join([b"\n", memoryview(self._lines)[start:stop]])
        surplus = None
        if block.count(b"\n") > MAX_HEADERS:
            surplus = next(islice(_ANY_HEADER.finditer(block), MAX_HEADERS, None), None)
        headers: dict[str, str] = {}
        seen: dict[bytes, int] = {}
        for found in _USED_HEADER.finditer(block, 0, surplus.start() if surplus else len(block)):
            name = found[1].lower()
            if (times := seen.get(name, 0)) < _TIMES_READ.get(name, 1):
                seen[name] = times + 1
                end = _FIELD_END.search(block, found.end())
                # Enough of the value to tell whether it is too long. The block is one byte ahead of the message.
                lines = self._raw[start + found.end() - 1 : start + end.start() if end else stop][: MAX_FIELD_CHARS + 3]
                _, value = compat32.header_source_parse([":" + str(lines, "ascii", "surrogateescape")])
                value = f"{headers[name.decode()]}, {value}" if times else value
                headers[name.decode()] = self._within_field_limits(name, value)
        return headers, bool(surplus)

    def _within_field_limits(self, name: bytes, value: str) -> str:
        if len(value) > MAX_FIELD_CHARS:
            if name.startswith(b"content-"):  # the envelope has a lower limit of its own
                self._budget.note(f"it has a header of more than {MAX_FIELD_CHARS:,} characters")
            value = value[:MAX_FIELD_CHARS]
        if name.startswith(b"content-") and value.count(";") > MAX_PARAMETERS:
            # The email package takes quadratic time over parameters.
            self._budget.note(f"it has a header with more than {MAX_PARAMETERS} parameters")
            value = ";".join(value.split(";", MAX_PARAMETERS)[:-1])
        return value

    def _read_multipart(self, part: Part, depth: int) -> None:
        around, opener, own = self._closers, None, set()
        if (boundary := part.boundary()) is not None:
            with suppress(UnicodeEncodeError):  # no line can match such a boundary
                opener = b"--" + boundary.encode("ascii", "surrogateescape")
                own = {opener, opener + b"--"} - around
        within = around | own
        preamble = self._read_until(within)
        default_type = "message/rfc822" if part.subtype == "digest" else "text/plain"
        while self._line() == opener and opener in own:
            while self._line() in own:
                self._skip_line()
            self._closers = within
            self.read_part(part.children, depth + 1, default_type)
            self._closers = around
            if leaf := self._last_leaf:
                leaf.body, self._last_leaf = _without_line_end(leaf.body), None  # it belongs to the boundary
        if not part.children:
            part.body = preamble
        self._read_until(around)

    def _read_status_blocks(self, part: Part, depth: int) -> None:
        around = self._blank_line_closes
        while True:
            self._blank_line_closes = True
            self.read_part(part.children, depth + 1)
            self._blank_line_closes = around
            if not self._at_end():
                self._skip_line()
            if self._at_end():
                return

    def _read_until(self, closers: frozenset[bytes]) -> bytes | memoryview:
        start = self._at
        if not closers and not self._blank_line_closes:
            self._at = len(self._lines)
        elif not self._at_end() and self._line() not in closers:
            self._skip_to(_BLANK_OR_DASHES if self._blank_line_closes else _DASHES, closers)
        first, self._from_line = self._from_line, b""
        return first + self._raw[start : self._at] if first else self._raw[start : self._at]

    def _skip_to(self, candidates: re.Pattern[bytes], closers: frozenset[bytes]) -> None:
        """To the next line that the pattern finds. One that it captures counts only if it is among the closers."""
        for found in candidates.finditer(self._lines, self._at):
            if not (line := found[1]) or line.rstrip(_PADDING) in closers:
                self._at = found.start() + 1
                return
        self._at = len(self._lines)

    def _at_end(self) -> bool:
        if self._lines.startswith(b"--", self._at):
            return self._line() in self._closers
        return self._at == len(self._lines) or (self._blank_line_closes and self._at_blank_line())

    def _at_blank_line(self) -> bool:
        return self._lines.startswith((b"\n", b"\r\n"), self._at)

    def _line(self) -> bytes:
        # Remembered, since every multipart that a line closes asks for it.
        if self._line_at != self._at:
            end = self._lines.find(b"\n", self._at)
            self._line_at = self._at
            self._line_text = self._lines[self._at : end if end >= 0 else None].rstrip(_PADDING)
        return self._line_text

    def _skip_line(self) -> None:
        self._at = self._lines.find(b"\n", self._at) + 1 or len(self._lines)


def _with_lf_for_lone_cr(raw: bytes) -> bytes:
    if not _LONE_CR.search(raw):
        return raw
    lines = bytearray(raw)  # re.sub would keep an object for each line
    for found in _LONE_CR.finditer(raw):
        lines[found.start()] = 0x0A
    return bytes(lines)


def _without_line_end(body: bytes | memoryview) -> bytes | memoryview:
    return body[:-2] if body[-2:] == b"\r\n" else body[:-1] if body[-1:] in (b"\r", b"\n") else body


def _within_size(raw: bytes, budget: Budget) -> bytes:
    if len(raw) > MAX_MESSAGE_BYTES:
        raw = whole_lines(raw[:MAX_MESSAGE_BYTES])
        budget.note(f"it is larger than {MAX_MESSAGE_BYTES >> 20} MB")
    while len(raw) > MAX_LINES and max(raw.count(b"\n"), raw.count(b"\r")) > MAX_LINES:
        raw = whole_lines(raw[: len(raw) // 2])
        budget.note(f"it has more than {MAX_LINES:,} lines")
    return raw


def whole_lines(cut: bytes) -> bytes:
    """Drop a last line that was cut: half a line of base64 spoils the whole part."""
    end = cut.rfind(b"\n", max(0, len(cut) - 1000))
    return cut[: end + 1] if end >= 0 else cut
