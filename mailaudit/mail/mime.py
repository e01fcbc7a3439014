"""The MIME tree of a message, from the email package's parser and within limits.

Fingerprints hang on where that parser splits a damaged message, so no other can take its place.
"""

import email.message
import re
import secrets
from email.errors import MissingHeaderBodySeparatorDefect
from email.feedparser import BytesFeedParser
from functools import cached_property
from typing import Any

from mailaudit.mail.budget import Budget
from mailaudit.mail.part import SENDER_HEADER, SUPERSEDED_HEADER, UNFETCHED_HEADER, Part
from mailaudit.mail.relays import DELIVERY_HEADERS, MAX_DELIVERED_TO, RELAY_HEADERS
from mailaudit.mail.writer import WRITER_HEADERS

MAX_MESSAGE_BYTES = 32 << 20
MAX_LINES = 500_000
MAX_HEADERS = 10_000
MAX_PARTS = 2_000
MAX_DEPTH = 50
MAX_FIELD_CHARS = 64_000
MAX_PARAMETERS = 200
MAX_BOUNDARY_CHARS = 1_000

_PART_HEADERS = ("content-type", "content-disposition", "content-transfer-encoding")
_OWN_HEADERS = (UNFETCHED_HEADER, SUPERSEDED_HEADER, SENDER_HEADER)
_ENVELOPE_HEADERS = ("message-id", "date", "from", "to", "cc", "subject", "references", "in-reply-to", "list-id")
_TIMES_READ = dict.fromkeys((*_PART_HEADERS, *_OWN_HEADERS, *_ENVELOPE_HEADERS, *WRITER_HEADERS, *RELAY_HEADERS), 1)
_TIMES_READ |= dict.fromkeys(DELIVERY_HEADERS, MAX_DELIVERED_TO)

_ENCODINGS = ("base64", "quoted-printable")
_FED_AT_ONCE = 16 << 10
_BEFORE_THE_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?\s*")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_DASHES = re.compile(rb"--(?<=[\r\n]--)")
# Random, so that no mail holds it.
_MARK = secrets.token_hex(16).encode()
_PLACEHOLDER = re.compile(_MARK + rb" (\d+) (\d+);")


class _PastLimit(Exception):
    pass


def parse(raw: bytes, budget: Budget) -> Part:
    """The tree as far as the limits allow. The budget is told which of them cut it."""
    raw, nodes = _within_size(raw, budget), list[_Node]()

    def new_node() -> _Node:
        budget.parts += 1
        if budget.parts > MAX_PARTS:
            raise _PastLimit(f"it has more than {MAX_PARTS:,} parts")
        nodes.append(_Node(budget))
        return nodes[-1]

    try:
        parser = BytesFeedParser(new_node)
        _feed(parser, raw, nodes, budget)
        parser.close()
    except _PastLimit as limit:
        budget.note(str(limit))
    except (ValueError, TypeError, LookupError):
        budget.note("its MIME structure is damaged")
    return nodes[0].finished(memoryview(raw)) if nodes else Part({}, "text/plain", budget)


class _Node(email.message.Message):
    """What the parser builds. It keeps only the headers that are used, and stops the parser at a limit."""

    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self._budget, self._header_count = budget, 0
        self._used: dict[str, list[str]] = {}
        self.depth = 0
        self.boundaries: tuple[bytes, ...] = ()  # its own, and those around it
        self.is_past_headers = False
        self.is_in_report = False  # where a blank line begins a new part

    def __len__(self) -> int:
        """The parser takes a part without headers for none."""
        return self._header_count

    @cached_property
    def _part(self) -> Part:
        headers = {name: self._within_field_limits(name, ", ".join(values)) for name, values in self._used.items()}
        return Part(headers, self.get_default_type(), self._budget)

    def set_raw(self, name: str, value: str) -> None:
        self._header_count += 1
        if self._header_count > MAX_HEADERS:
            raise _PastLimit(f"it has more than {MAX_HEADERS:,} headers")
        if (name := name.lower()) in _TIMES_READ and len(values := self._used.setdefault(name, [])) < _TIMES_READ[name]:
            values.append(value)

    def get_content_type(self) -> str:
        self.is_past_headers = True
        # An attached message that is encoded, against the standard, can be parsed only once it is decoded.
        is_encoded = self._part.main_type == "message" and self._part.transfer_encoding() in _ENCODINGS
        return "application/octet-stream" if is_encoded else self._part.content_type

    def get_boundary(self, failobj: Any = None) -> Any:
        boundary = self._part.boundary()
        if boundary is None or not boundary.isascii():  # no line can match such a boundary
            return failobj
        if len(boundary) > MAX_BOUNDARY_CHARS:  # the parser may compile a pattern of it, and keep that
            self._budget.note(f"it has a boundary of more than {MAX_BOUNDARY_CHARS:,} characters")
            return failobj
        self.boundaries += (f"--{boundary}".encode(),)
        return boundary

    def attach(self, payload: Any) -> None:
        if self.depth == MAX_DEPTH:
            raise _PastLimit(f"it is nested more than {MAX_DEPTH} deep")
        payload.depth, payload.boundaries = self.depth + 1, self.boundaries
        payload.is_in_report = self.is_in_report or self._part.content_type == "message/delivery-status"
        super().attach(payload)

    def finished(self, raw: memoryview) -> Part:
        self._part.has_stray_line = any(isinstance(defect, MissingHeaderBodySeparatorDefect) for defect in self.defects)
        payload: Any = self.get_payload() if self.is_multipart() else self.get_payload(decode=True)
        if self.is_multipart():
            self._part.children = [child.finished(raw) for child in payload]
        elif payload:
            self._part.body = _PLACEHOLDER.sub(lambda span: raw[int(span[1]) : int(span[2])], payload)
        return self._part

    def _within_field_limits(self, name: str, value: str) -> str:
        if name.startswith("content-"):  # the envelope has a lower limit of its own
            if len(value) > MAX_FIELD_CHARS:
                self._budget.note(f"it has a header of more than {MAX_FIELD_CHARS:,} characters")
            if value.count(";", 0, MAX_FIELD_CHARS) > MAX_PARAMETERS:
                # The email package takes quadratic time over parameters.
                self._budget.note(f"it has a header with more than {MAX_PARAMETERS} parameters")
                value = ";".join(value.split(";", MAX_PARAMETERS)[:-1])
        return value[:MAX_FIELD_CHARS]


def _feed(parser: "BytesFeedParser[_Node]", raw: bytes, nodes: list[_Node], budget: Budget) -> None:
    """The parser tries every open boundary on every line, so it gets a placeholder for the lines of a body."""
    at, deepest = start.end() if (start := _BEFORE_THE_HEADERS.match(raw)) else 0, 0
    while at < len(raw):
        stop = blank.end() if (blank := _BLANK_LINE.search(raw, max(at - 1, 0))) else len(raw)
        for first in range(at, stop, _FED_AT_ONCE):
            lines, known = raw[first : min(first + _FED_AT_ONCE, stop)], len(nodes)
            if not budget.affords_parsing(lines, deepest):
                return
            parser.feed(lines)
            deepest = max([deepest, *(node.depth for node in nodes[known:])])
        at = stop
        if nodes[-1].is_past_headers and not nodes[-1].is_in_report:
            at = _next_boundary(raw, stop, nodes[-1].boundaries)
            # The last line end may belong to the boundary.
            end = at - (2 if raw.endswith(b"\r\n", stop, at) else raw.endswith((b"\r", b"\n"), stop, at))
            parser.feed(b"%s %d %d;%s" % (_MARK, stop, end, raw[end:at]) if end > stop else raw[stop:at])


def _next_boundary(raw: bytes, start: int, boundaries: tuple[bytes, ...]) -> int:
    """Of a line that begins like one. Whether it is one is for the parser to say."""
    lines = (found.start() for found in _DASHES.finditer(raw, start)) if boundaries else ()
    return next((line for line in lines if raw.startswith(boundaries, line)), len(raw))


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
