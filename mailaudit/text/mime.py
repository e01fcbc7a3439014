"""The MIME tree of a message, within limits."""

import email.message
import email.parser
import re
from typing import Any

MAX_MESSAGE_BYTES = 32 << 20
MAX_LINES = 500_000
MAX_HEADERS = 10_000
MAX_PARTS = 2_000
MAX_DEPTH = 50
MAX_FIELD_CHARS = 64_000
MAX_PARAMETERS = 200

_BLANK_LINE = re.compile(rb"\n\r?\n")
_BEFORE_THE_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?\s*")


class _PastLimit(Exception):
    pass


class Part(email.message.Message):
    depth = 0

    def attach(self, payload: Any) -> None:
        payload.depth = self.depth + 1
        if payload.depth > MAX_DEPTH:
            raise _PastLimit(f"it is nested more than {MAX_DEPTH} deep")
        super().attach(payload)

    def set_raw(self, name: str, value: str) -> None:
        if len(self) >= MAX_HEADERS:
            raise _PastLimit(f"it has more than {MAX_HEADERS:,} headers")
        value = value[:MAX_FIELD_CHARS]
        if value.count(";") > MAX_PARAMETERS and name.lower().startswith("content-"):
            # The email package takes quadratic time over parameters.
            value = ";".join(value.split(";")[:MAX_PARAMETERS])
        super().set_raw(name, value)

    def first_headers(self) -> dict[str, str]:
        """The first value of each header as written, by its name in lower case."""
        return {name.lower(): value for name, value in reversed(list(self.raw_items()))}


def parse(raw: bytes) -> tuple[Part, str]:
    """The tree as far as the limits allow, and which limit cut it, if any."""
    raw, problem = _within_size(raw)
    parts: list[Part] = []

    def new_part(**options: Any) -> Part:
        if len(parts) >= MAX_PARTS:
            raise _PastLimit(f"it has more than {MAX_PARTS:,} parts")
        parts.append(Part(**options))
        return parts[-1]

    parser = email.parser.BytesFeedParser(new_part)
    parts.clear()  # the parser has tried the factory once
    try:
        gap = _BLANK_LINE.search(raw)
        head, body = (raw[: gap.end()], raw[gap.end() :]) if gap else (raw, b"")
        parser.feed(head)
        # The parser goes through a body line by line, which only one with parts needs.
        simple = gap and not parts[0].defects and parts[0].get_content_maintype() not in ("multipart", "message")
        parser.feed(b"" if simple else body)
        parser.close()
        if simple:
            parts[0].set_payload(parts[0]._payload + body.decode("ascii", "surrogateescape"))  # type: ignore[attr-defined]
    except _PastLimit as limit:
        problem = str(limit)
    except (ValueError, TypeError, LookupError):
        problem = "its MIME structure is damaged"
    return parts[0], problem


def _within_size(raw: bytes) -> tuple[bytes, str]:
    problem = ""
    if len(raw) > MAX_MESSAGE_BYTES:
        raw, problem = whole_lines(raw[:MAX_MESSAGE_BYTES]), f"it is larger than {MAX_MESSAGE_BYTES >> 20} MB"
    while len(raw) > MAX_LINES and max(raw.count(b"\n"), raw.count(b"\r")) > MAX_LINES:
        raw, problem = whole_lines(raw[: len(raw) // 2]), f"it has more than {MAX_LINES:,} lines"
    start = _BEFORE_THE_HEADERS.match(raw)
    return raw[start.end() if start else 0 :], problem


def whole_lines(cut: bytes) -> bytes:
    """Drop a last line that was cut: half a line of base64 spoils the whole part."""
    end = cut.rfind(b"\n", max(0, len(cut) - 1000))
    return cut[: end + 1] if end >= 0 else cut
