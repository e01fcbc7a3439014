"""What makes a message the same message, wherever it is filed.

Users' answers hang on fingerprints, so a change here needs a migration.
"""

import hashlib
import re
from collections.abc import Mapping

from mailaudit.mail.decoding import octets

IDENTITY_HEADERS = ("message-id", "date", "from", "to", "cc", "subject")
_MESSAGE_ID = re.compile(rb"(?im)^message-id:\s*<[^>]")
_TEXT_BYTES = 4096
# Folding, line ends and mbox's ">From " differ between copies of one message.
_LAYOUT = b" \t\r\n>\0"


def fingerprint(headers: Mapping[str, str], first_text: bytes) -> str:
    fields = [octets(headers.get(name, "")).translate(None, _LAYOUT) for name in IDENTITY_HEADERS]
    return hashlib.sha256(b"\n".join([*fields, first_text.translate(None, _LAYOUT)[:_TEXT_BYTES]])).hexdigest()[:32]


def hint(header: bytes, size: int, received: float | None) -> bytes | None:
    """Recognises a moved message by its IDENTITY_HEADERS, as a server sends them; None if they are too weak."""
    if not _MESSAGE_ID.search(header):
        return None
    return hashlib.sha256(b"%d %r %s" % (size, received, header.translate(None, _LAYOUT))).digest()[:16]
