"""Subject, people, date, thread and list."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC
from email.utils import parsedate_tz

from mailparser.dates import parse_mail_date

from mailaudit.mail.addresses import addresses, first_mailbox
from mailaudit.mail.budget import Budget
from mailaudit.mail.decoding import MAX_HEADER_BYTES, decode_raw, decode_words, octets
from mailaudit.mail.message import Envelope
from mailaudit.mail.noise import without_unseen
from mailaudit.mail.relays import delivered_to, original_reply_to
from mailaudit.mail.writer import real_writer

MAX_SUBJECT_CHARS = 1000
MAX_RECIPIENTS = 100
MAX_REFERENCES = 50
# Clocks that were never set give 1970 or 1980.
PLAUSIBLE_YEARS = range(1981, 2100)

_BRACKETED = re.compile(r"<([^<>]{1,500})>")


def read_envelope(fingerprint: str, headers: Mapping[str, str], charsets: Sequence[str], budget: Budget) -> Envelope:
    """charsets: for headers that are neither encoded nor UTF-8."""

    def value(name: str) -> str:
        if name not in headers:
            return ""
        written = headers[name][:MAX_HEADER_BYTES]
        return written if written.isascii() and "\x1b" not in written else decode_raw(octets(written), *charsets)

    name, address = first_mailbox(value("from"))
    if "@" not in address:
        name, address = value("from"), ""
    recipients = _recipients(value)
    # Of a long list of recipients, the start is usually all that is kept.
    used_whole = headers.keys() - ({"to", "cc"} if len(recipients) == MAX_RECIPIENTS else set())
    if any(len(headers[name]) > MAX_HEADER_BYTES for name in used_whole if not name.startswith("content-")):
        budget.note(f"it has a header of more than {MAX_HEADER_BYTES:,} characters")
    date = parse_mail_date(value("date")).value
    ancestors = list(dict.fromkeys(_BRACKETED.findall(value("references") + value("in-reply-to"))))
    sender, name, list_id = (
        address.lower()[:320],
        decode_words(name.encode())[:200],
        _identifier(value("list-id")).lower(),
    )
    delivered = delivered_to(headers, value)
    writer = real_writer(name, sender, list_id, recipients + delivered, value)
    reply_to = original_reply_to(recipients + delivered, value)
    return Envelope(
        fingerprint=fingerprint,
        message_id=_identifier(value("message-id")),
        subject=without_unseen(decode_words(octets(headers.get("subject", "")), *charsets)).strip()[:MAX_SUBJECT_CHARS],
        sender=sender,
        sender_name=name,
        recipients=recipients,
        sent=date.replace(tzinfo=date.tzinfo or UTC).timestamp() if date and date.year in PLAUSIBLE_YEARS else None,
        references=tuple("".join(id_.split()) for id_ in ancestors[:1] + ancestors[1:][1 - MAX_REFERENCES :]),
        list_id=list_id,
        writer=writer,
        utc_offset=_utc_offset(value("date")) if date else None,
        delivered_to=delivered,
        reply_to="" if reply_to in (sender, writer) else reply_to,
    )


def _utc_offset(date: str) -> int | None:
    """mail-parser gives only the moment."""
    offset = fields[9] if (fields := parsedate_tz(date)) else None
    return offset if offset and abs(offset) < 86400 else None


def _recipients(value: Callable[[str], str]) -> tuple[str, ...]:
    found: dict[str, None] = {}
    for address in (address for field in ("to", "cc") for address in addresses(value(field))):
        found[address.lower()[:320]] = None
        if len(found) == MAX_RECIPIENTS:
            break
    return tuple(found)


def _identifier(header: str) -> str:
    found = _BRACKETED.search(header)
    return "".join((found[1] if found else header).split())[:500]
