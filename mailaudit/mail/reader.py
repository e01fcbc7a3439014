"""Read one message."""

import zlib
from collections.abc import Callable
from typing import Any, TypeVar

from mailaudit.mail import body, mime, torn_headers, wrappers
from mailaudit.mail import fingerprint as identity
from mailaudit.mail.budget import Budget
from mailaudit.mail.digest_secret import without_secrets
from mailaudit.mail.headers import read_envelope
from mailaudit.mail.message import Envelope, Message
from mailaudit.mail.part import Part

T = TypeVar("T")

# These say nothing of a header's 8-bit bytes, or are not ASCII-compatible as headers are.
_NOT_FOR_HEADERS = ("ascii", "utf-", "iso2022", "cp037", "cp500", "cp1026", "cp1140")
_ASCII_SPACE = bytes(code for code in range(128) if chr(code).isspace())


def read_message(raw: bytes) -> Message:
    """Never raises: what cannot be read is left out, and named in `problem`."""
    budget = Budget()
    root = mime.parse(raw, budget)

    def attempt(what: str, read: Callable[[], T], otherwise: T) -> T:
        try:
            return read()
        except Exception as error:  # the parsers raise all kinds; their messages may quote mail
            budget.note(f"its {what} could not be read ({type(error).__name__})")
            return otherwise

    fingerprint = identity.fingerprint(root.headers, attempt("first part", lambda: body.first_text_bytes(root), b""))
    if root.has_stray_line and (whole := torn_headers.mended(raw)):
        root = mime.parse(whole, budget)
    # In the order of their worth, since they share the budget.
    charset = attempt("charset", lambda: _header_charset(root), None)
    attempt("wrapped parts", lambda: wrappers.unwrap(root, budget), None)
    text = attempt("text", lambda: body.message_text(root, budget), "")
    attachments: tuple[str, ...] = attempt("attachment names", lambda: body.attachment_names(root), ())
    of_body: dict[str, Any] = {"fingerprint": fingerprint, "attachments": attachments, "text_hash": text_hash(text)}
    envelope = attempt("headers", lambda: read_envelope(root.headers, charset, budget, **of_body), None)
    return without_secrets(Message(envelope or Envelope(**of_body), text, "; ".join(budget.problems)))


def text_hash(text: str) -> int:
    if text.isascii():
        return zlib.crc32(text.encode().translate(None, _ASCII_SPACE))
    return zlib.crc32("".join(text.split()).encode())


def _header_charset(root: Part) -> str | None:
    """Old mailers write headers in the charset of the text."""
    if all(map(str.isascii, root.headers.values())):
        return None
    charset = body.text_charset(root)
    return None if charset.startswith(_NOT_FOR_HEADERS) else charset
