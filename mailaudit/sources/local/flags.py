"""Whether a message on disk is read or flagged."""

import re

from mailaudit.sources.base import Flags
from mailaudit.sources.local.formats import maildir

_STATUS = re.compile(rb"^(x-mozilla-status|status|x-status): *(\w*)", re.IGNORECASE | re.MULTILINE)
_MOZILLA_READ, _MOZILLA_STARRED = 0x1, 0x4


def flags_in_name(path: str) -> Flags:
    letters = maildir.split_name(path)[1]
    return Flags("S" in letters, "F" in letters)


def flags_in_header(header: bytes) -> Flags:
    """As Thunderbird, mutt and Dovecot write them. A saved message has none, and counts as read."""
    found = {name.lower(): value for name, value in _STATUS.findall(header)}
    if re.fullmatch(rb"[0-9a-fA-F]{4}", mozilla := found.get(b"x-mozilla-status", b"")):
        return Flags(bool(int(mozilla, 16) & _MOZILLA_READ), bool(int(mozilla, 16) & _MOZILLA_STARRED))
    return Flags(b"R" in found.get(b"status", b"R"), b"F" in found.get(b"x-status", b""))
