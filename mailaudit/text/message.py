"""Read one message."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from mailaudit.domain import Envelope, Message
from mailaudit.text import body, identity, mime
from mailaudit.text.budget import Budget
from mailaudit.text.digest_secret import without_secrets
from mailaudit.text.headers import read_envelope
from mailaudit.text.part import Part

T = TypeVar("T")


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
    # In the order of their worth, since they share the budget.
    envelope = attempt(
        "headers",
        lambda: read_envelope(fingerprint, root.headers, _header_charset(root), budget),
        Envelope(fingerprint),
    )
    text = attempt("text", lambda: body.readable_text(root, budget), "")
    attachments: tuple[str, ...] = attempt("attachment names", lambda: body.attachment_names(root), ())
    envelope = replace(envelope, attachments=attachments, text_hash=zlib.crc32("".join(text.split()).encode()))
    return without_secrets(Message(envelope, text, "; ".join(budget.problems)))


def _header_charset(root: Part) -> str | None:
    label = root.charset or ""
    # Headers are ASCII-compatible even where the body is not, and UTF-8 extends ASCII (RFC 6532).
    return label if label.startswith(("iso-8859", "windows", "koi8", "gb", "big5", "euc", "shift", "ks_")) else None
