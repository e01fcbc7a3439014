"""What makes a message the same message, wherever it is filed.

Users' answers hang on fingerprints, so a change here needs a migration.
"""

import hashlib
from collections.abc import Mapping

from mailaudit.text.decoding import octets

IDENTITY_HEADERS = ("message-id", "date", "from", "to", "cc", "subject")
_TEXT_BYTES = 4096
# Folding, line ends and mbox's ">From " differ between copies of one message.
_LAYOUT = b" \t\r\n>\0"


def fingerprint(headers: Mapping[str, str], first_text: bytes) -> str:
    return _digest(headers, first_text.translate(None, _LAYOUT)[:_TEXT_BYTES]).hex()


def hint(headers: Mapping[str, str], size: int, received: float | None) -> bytes | None:
    """Recognises a moved message without its body; None if the headers are too weak for that."""
    if not headers.get("message-id", "").strip():
        return None
    return _digest(headers, f"{size} {received}".encode())


def _digest(headers: Mapping[str, str], rest: bytes) -> bytes:
    fields = [octets(headers.get(name, "")).translate(None, _LAYOUT) for name in IDENTITY_HEADERS]
    return hashlib.sha256(b"\n".join([*fields, rest])).digest()[:16]
