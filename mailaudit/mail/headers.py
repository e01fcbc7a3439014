"""Subject, people, date, thread and list."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from mailaudit.mail.addresses import addresses, first_mailbox
from mailaudit.mail.budget import Budget
from mailaudit.mail.decoding import MAX_HEADER_BYTES, decode_raw, decode_words, octets
from mailaudit.mail.message import Envelope
from mailaudit.mail.noise import without_unseen
from mailaudit.mail.part import SENDER_HEADER
from mailaudit.mail.relays import delivered_to, original_reply_to
from mailaudit.mail.writer import real_writer

MAX_SUBJECT_CHARS = 1000
MAX_RECIPIENTS = 100
MAX_REFERENCES = 50
# Clocks that were never set give 1970 or 1980.
PLAUSIBLE_YEARS = range(1981, 2100)

_BRACKETED = re.compile(r"<([^<>]{1,500})>")


def read_envelope(headers: Mapping[str, str], charset: str | None, budget: Budget, **of_body: Any) -> Envelope:
    """of_body: the fields that headers do not give. charset: for headers that are neither encoded nor UTF-8."""

    def value(name: str) -> str:
        if name not in headers:
            return ""
        written = headers[name][:MAX_HEADER_BYTES]
        return written if written.isascii() and "\x1b" not in written else decode_raw(octets(written), charset)

    name, address = first_mailbox(value("from"))
    if "@" not in address:
        name, address = value("from"), first_mailbox(value(SENDER_HEADER))[1] if SENDER_HEADER in headers else ""
        address = address if "@" in address else ""
    recipients = _recipients(value)
    # Of a long list of recipients, the start is usually all that is kept.
    cut = {name for name, written in headers.items() if len(written) > MAX_HEADER_BYTES and name[:8] != "content-"}
    if cut - ({"to", "cc"} if len(recipients) == MAX_RECIPIENTS else set()):
        budget.note(f"it has a header of more than {MAX_HEADER_BYTES:,} characters")
    sent, utc_offset = _time_and_offset(value("date"))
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
        **of_body,
        message_id=_identifier(value("message-id")),
        subject=without_unseen(decode_words(octets(headers.get("subject", "")), charset)).strip()[:MAX_SUBJECT_CHARS],
        sender=sender,
        sender_name=name,
        recipients=recipients,
        sent=sent,
        references=tuple("".join(id_.split()) for id_ in ancestors[:1] + ancestors[1:][1 - MAX_REFERENCES :]),
        list_id=list_id,
        writer=writer,
        utc_offset=utc_offset,
        delivered_to=delivered,
        reply_to="" if reply_to in (sender, writer) else reply_to,
    )


def _time_and_offset(header: str) -> tuple[float | None, int | None]:
    from mailparser.dates import parse_mail_date  # noqa: PLC0415 (40 ms)

    date = parse_mail_date(header)
    # It rounds to tenths of an hour, and time zones go by quarters.
    offset = 900 * round(4 * float(date.timezone))
    is_plausible = date.value and date.value.year in PLAUSIBLE_YEARS
    return date.value.timestamp() if is_plausible else None, offset if 0 < abs(offset) < 86400 else None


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
