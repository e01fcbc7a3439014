"""Address headers, read by mail-parser. It is slow and people recur, so each mailbox of a list is cached."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache

from mailaudit.mail.decoding import is_python_charset

_LONGEST_CACHED = 300
_LONGEST_MAILBOX = 2000

_WORDS = r'"[^"\\]*"|\([^()\\]*\)|[^"()<>\[\]\\,:;]'
# No group, escape or open bracket reaches past its comma.
_CLOSED_ITEM = re.compile(rf'(?:{_WORDS}|<[^"()<>\[\]\\]*>)*,')
_CHARSET_LABEL = re.compile(r"=\?(?=([^?*]*))")
# RFC 5322 forbids a doubled dot, or one before the @, but Exchange and Japan's phone companies hand such addresses out.
_STRAY_DOT, _HIDDEN_DOT = re.compile(r"\.(?=\.[^\s@<>,]{0,64}@|@)"), "\ue000"

# It logs headers.
logging.getLogger("mailparser").setLevel(logging.CRITICAL)


def first_mailbox(header: str) -> tuple[str, str]:
    """Name and address."""
    decode_names = all(map(is_python_charset, _CHARSET_LABEL.findall(header)))
    name, address = next(iter(_mailboxes(header, decode_names)), ("", ""))
    return "" if name == address else name, address


def first_address(header: str) -> str:
    """In lower case, or empty."""
    if "@" not in header:
        return ""
    return next((address.lower()[:320] for address in addresses(header[:_LONGEST_MAILBOX]) if "@" in address), "")


def addresses(header: str) -> Iterator[str]:
    at = 0
    while at < len(header):
        end = closed.end() if (closed := _CLOSED_ITEM.match(header, at)) else len(header)
        mailbox = header[at : end - bool(closed)].strip(" \t\r\n")
        yield from (address for _, address in _mailboxes(mailbox, decode_names=False))
        at = end


def _mailboxes(header: str, decode_names: bool) -> list[tuple[str, str]]:
    return (_parse_cached if len(header) <= _LONGEST_CACHED else _parse)(header, decode_names)


def _parse(header: str, decode_names: bool) -> list[tuple[str, str]]:
    """mail-parser's own function: a whole MailParser for each message would double the time of a sync."""
    from mailparser.utils import get_addresses  # noqa: PLC0415 (40 ms)

    found = get_addresses(_STRAY_DOT.sub(_HIDDEN_DOT, header), decode_names=decode_names)
    return [(name.replace(_HIDDEN_DOT, "."), address.replace(_HIDDEN_DOT, ".")) for name, address in found if address]


_parse_cached = lru_cache(maxsize=16384)(_parse)
