"""Subject, people, date, thread and list."""

import email.message
import logging
import re
from collections.abc import Mapping
from datetime import UTC

import mailparser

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
        return decode(octets(headers.get(name, "")[:MAX_HEADER_BYTES]), charset if not name.endswith("id") else None)

    wanted = email.message.Message()
    for name in ("from", "to", "cc", "date"):
        if name in headers:
            wanted.set_raw(name, value(name))
    parsed = mailparser.MailParser(wanted)
    name, address = parsed.from_[0] if parsed.from_ else ("", "")
    if "@" not in address:
        name, address = value("from"), ""
    recipients = dict.fromkeys(address.lower()[:320] for _, address in [*parsed.to, *parsed.cc])
    ancestors = list(dict.fromkeys(_BRACKETED.findall(value("references") + value("in-reply-to"))))
    dated = parsed.date is not None and parsed.date.year in PLAUSIBLE_YEARS
    return Envelope(
        fingerprint=fingerprint,
        message_id=_identifier(value("message-id")),
        subject=decode_words(octets(headers.get("subject", "")), charset)[:MAX_SUBJECT_CHARS],
        sender=address.lower()[:320],
        sender_name=decode_words(name.encode())[:200],
        recipients=tuple(recipients)[:MAX_RECIPIENTS],
        sent=parsed.date.replace(tzinfo=UTC).timestamp() if dated else None,
        references=tuple("".join(id_.split()) for id_ in ancestors[:1] + ancestors[1:][1 - MAX_REFERENCES :]),
        list_id=_identifier(value("list-id")).lower(),
        attachments=attachments,
    )


def _identifier(header: str) -> str:
    found = _BRACKETED.search(header)
    return "".join((found[1] if found else header).split())[:500]
