"""Read one message."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from mailaudit.mail import body, mime, torn_headers, wrappers
from mailaudit.mail import fingerprint as identity
from mailaudit.mail.budget import Budget
from mailaudit.mail.digest_secret import without_secrets
from mailaudit.mail.headers import read_envelope
from mailaudit.mail.message import Envelope, Message
from mailaudit.mail.part import Part

T = TypeVar("T")

# Headers are ASCII-compatible even where the body is not.
_WIDE_CHARSETS = ("utf-16", "utf-32", "utf-7", "cp037", "cp500", "cp1026", "cp1140")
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
    if whole := torn_headers.mended(raw):
        root = mime.parse(whole, budget)
    # In the order of their worth, since they share the budget.
    envelope = attempt(
        "headers",
        lambda: read_envelope(fingerprint, root.headers, _header_charsets(root), budget),
        Envelope(fingerprint),
    )
    attempt("wrapped parts", lambda: wrappers.unwrap(root, budget), None)
    text = attempt("text", lambda: body.message_text(root, budget), "")
    attachments: tuple[str, ...] = attempt("attachment names", lambda: body.attachment_names(root), ())
    envelope = replace(envelope, attachments=attachments, text_hash=text_hash(text))
    return without_secrets(Message(envelope, text, "; ".join(budget.problems)))


def text_hash(text: str) -> int:
    if text.isascii():
        return zlib.crc32(text.encode().translate(None, _ASCII_SPACE))
    return zlib.crc32("".join(text.split()).encode())


def _header_charsets(root: Part) -> list[str]:
    """Old mailers write headers in the charset of the text."""
    if all(map(str.isascii, root.headers.values())):
        return []
    return [label for label in body.text_charsets(root) if label and not label.startswith(_WIDE_CHARSETS)]
