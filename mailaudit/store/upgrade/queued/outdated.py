"""Which messages that an older reader stored would be read differently now, told from what it stored."""

import re
from dataclasses import replace

from mailaudit.mail.body import MAX_TEXT_CHARS, STUB_CHARS
from mailaudit.mail.message import Envelope, Message
from mailaudit.mail.noise import without_noise, without_unseen
from mailaudit.mail.reader import read_message, text_hash
from mailaudit.mail.wrappers import WRAPPER_ENDINGS

_LOST = "\ufffd"
# UTF-8 read as Latin-1, and another script read as that.
_MISREAD = re.compile("[ÂÃÐÑ][\x80-\xbf\u0152-\u0192\u2013-\u2122]|â€|[\xa1-\xff]{5}")
_ENCODED = re.compile(r"\n[A-Za-z0-9+/]{60,76}\n[A-Za-z0-9+/]{60,76}\n|=(?<=\w=)\n\w|=[C-E][0-9A-F]=[89AB][0-9A-F]")
_HEADER = re.compile(
    r"^(from|to|subject|date|message-id|content-type|mime-version) *:|^(boundary|charset)=", re.I | re.M
)


def needs_fetching(stored: Message) -> bool:
    envelope, text = stored.envelope, stored.text
    tidy = without_noise(text)
    return (
        not text
        or any(map(_is_garbled, (envelope.subject, envelope.sender_name, *envelope.attachments, text)))
        or any(name.lower().endswith(WRAPPER_ENDINGS) for name in envelope.attachments)
        or bool(_ENCODED.search(tidy))
        or _begins_with_its_headers(stored)
        # The noise may have crowded text out, or made a stub seem long.
        or (tidy != text and (len(text) >= MAX_TEXT_CHARS or len(" ".join(tidy.split())) <= STUB_CHARS < len(text)))
    )


def tidied(stored: Message) -> Message:
    """As far as it can be put right without the original."""
    text, subject = without_noise(stored.text), without_unseen(stored.envelope.subject).strip()
    return Message(replace(stored.envelope, subject=subject, text_hash=text_hash(text)), text)


def completed(stored: Envelope, header: bytes) -> Envelope | None:
    """With what older readers left out of the headers. None if these are another message's."""
    read = read_message(header).envelope
    # A fingerprint would need the text.
    if stored.message_id not in ("", read.message_id):
        return None
    return replace(
        stored,
        writer=read.writer,
        sender=stored.sender or read.sender,
        sender_name=stored.sender_name if stored.sender or not read.sender else read.sender_name,
        recipients=max(stored.recipients, read.recipients, key=len),
        # The time of arrival may have stood in for the date.
        utc_offset=read.utc_offset if read.sent == stored.sent else None,
        delivered_to=read.delivered_to,
        reply_to=read.reply_to,
    )


def differs_for_models(before: Envelope, now: Envelope) -> bool:
    """A time zone matters only where it decides the year."""
    return before.year != now.year or replace(before, utc_offset=now.utc_offset) != now


def _is_garbled(text: str) -> bool:
    if text.isascii():
        return "\x1b$" in text or "~{" in text
    # A few lost letters among many good ones are damage in the mail itself.
    return 10 * text.count(_LOST) >= len(text) - len(text.encode("ascii", "ignore")) or bool(_MISREAD.search(text))


def _begins_with_its_headers(stored: Message) -> bool:
    found = {(match[1] or match[2]).lower() for match in _HEADER.finditer(stored.text[:8000].partition("\n\n")[0])}
    envelope = stored.envelope
    had = {"from": envelope.sender, "to": envelope.recipients, "subject": envelope.subject, "date": envelope.sent}
    return any(not had.get(name) for name in found)
