"""Subject, people, date, thread and list."""

import logging
import re
from collections.abc import Mapping
from datetime import UTC
from functools import lru_cache

from mailparser.dates import parse_mail_date
from mailparser.utils import get_addresses

from mailaudit.domain import Envelope
from mailaudit.text.decoding import MAX_HEADER_BYTES, decode, decode_words, octets

MAX_SUBJECT_CHARS = 1000
MAX_RECIPIENTS = 100
MAX_REFERENCES = 50
# Clocks that were never set give 1970 or 1980.
PLAUSIBLE_YEARS = range(1981, 2100)

_BRACKETED = re.compile(r"<([^<>]{1,500})>")

# It logs headers.
logging.getLogger("mailparser").setLevel(logging.CRITICAL)


def read_envelope(
    fingerprint: str, headers: Mapping[str, str], charset: str | None, attachments: tuple[str, ...]
) -> Envelope:
    """charset is the one that the message declares, which old mailers also use for raw headers."""

    def value(name: str) -> str:
        written = headers.get(name, "")[:MAX_HEADER_BYTES]
        return written if written.isascii() else decode(octets(written), None if name.endswith("id") else charset)

    name, address = next(iter(_addresses(value("from"))), ("", ""))
    if "@" not in address:
        name, address = value("from"), ""
    recipients = dict.fromkeys(
        address.lower()[:320] for field in ("to", "cc") for _, address in _addresses(value(field))
    )
    date = parse_mail_date(value("date")).value
    ancestors = list(dict.fromkeys(_BRACKETED.findall(value("references") + value("in-reply-to"))))
    return Envelope(
        fingerprint=fingerprint,
        message_id=_identifier(value("message-id")),
        subject=decode_words(octets(headers.get("subject", "")), charset)[:MAX_SUBJECT_CHARS],
        sender=address.lower()[:320],
        sender_name=decode_words(name.encode())[:200],
        recipients=tuple(recipients)[:MAX_RECIPIENTS],
        sent=date.replace(tzinfo=date.tzinfo or UTC).timestamp() if date and date.year in PLAUSIBLE_YEARS else None,
        references=tuple("".join(id_.split()) for id_ in ancestors[:1] + ancestors[1:][1 - MAX_REFERENCES :]),
        list_id=_identifier(value("list-id")).lower(),
        attachments=attachments,
    )


@lru_cache(maxsize=4096)
def _addresses(header: str) -> list[tuple[str, str]]:
    """mail-parser's own function: a whole MailParser for each message would double the time of a sync."""
    found = get_addresses(header, decode_names=True) if header else []
    return [("" if name == address else name, address) for name, address in found if address]


def _identifier(header: str) -> str:
    found = _BRACKETED.search(header)
    return "".join((found[1] if found else header).split())[:500]
