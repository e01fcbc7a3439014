"""Read one message."""

import zlib
from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from mailaudit.domain import Envelope, Message
from mailaudit.text import body, identity, mime
from mailaudit.text.headers import read_envelope

T = TypeVar("T")


def read_message(raw: bytes) -> Message:
    """Never raises: what cannot be read is left out, and named in `problem`."""
    root, cut = mime.parse(raw)
    problems = [cut] if cut else []

    def attempt(what: str, read: Callable[[], T], otherwise: T) -> T:
        try:
            return read()
        except Exception as error:  # the parsers raise all kinds; their messages may quote mail
            problems.append(f"its {what} could not be read ({type(error).__name__})")
            return otherwise

    headers = root.first_headers()
    fingerprint = identity.fingerprint(headers, attempt("first part", lambda: body.first_text_bytes(root), b""))
    attachments: tuple[str, ...] = attempt("attachment names", lambda: body.attachment_names(root), ())
    envelope = attempt(
        "headers",
        lambda: read_envelope(fingerprint, headers, _header_charset(root), attachments),
        Envelope(fingerprint),
    )
    text = attempt("text", lambda: body.readable_text(root), "")
    return Message(replace(envelope, text_hash=zlib.crc32("".join(text.split()).encode())), text, "; ".join(problems))


def _header_charset(root: mime.Part) -> str | None:
    label = root.get_content_charset() or ""
    # Headers are ASCII-compatible even where the body is not, and UTF-8 extends ASCII (RFC 6532).
    return label if label.startswith(("iso-8859", "windows", "koi8", "gb", "big5", "euc", "shift", "ks_")) else None
