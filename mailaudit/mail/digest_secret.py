"""The secret of a digest: in its Message-ID, and in the subject of the replies that its links prepare."""

import hashlib
import re
import secrets
from dataclasses import replace

from mailaudit.mail.message import HASHED_SECRET, Message

# Hexadecimal, so that it survives any change of case.
_SECRET = re.compile(r"mailaudit-[0-9a-f]{24}", re.IGNORECASE)
# A client that quotes it may break the line anywhere.
_BREAK = r"(?: ?\r?\n[> \t]{0,40})?"
_WRAPPED = re.compile(rf"{_BREAK.join('mailaudit-')}(?:{_BREAK}[0-9a-f]){{24}}", re.IGNORECASE)


def new_secret() -> str:
    return f"mailaudit-{secrets.token_hex(12)}"


def hashed(secret: str) -> str:
    return HASHED_SECRET + hashlib.sha256(secret.lower().encode()).hexdigest()[:32]


def hashes_of_secrets_in(text: str) -> list[str]:
    """A hash that is written there is no secret, and does not count."""
    return [hashed(secret) for secret in _SECRET.findall(text)]


def masked(text: str) -> str:
    # Most text has none, and this test is far quicker than the search.
    if "mailaudit" not in text.lower():
        return text
    return _WRAPPED.sub(lambda found: hashed(re.sub(r"[>\s]", "", found[0])), text)


def without_secrets(message: Message) -> Message:
    """With each secret replaced by its hash, so that none is ever stored or shown."""
    envelope = message.envelope
    named = (envelope.message_id, envelope.subject, *envelope.references, *envelope.attachments, message.text)
    people = (envelope.writer, envelope.reply_to, *envelope.delivered_to)
    if "mailaudit" not in " ".join(named + people).lower():
        return message
    envelope = replace(
        envelope,
        message_id=masked(envelope.message_id),
        subject=masked(envelope.subject),
        references=tuple(map(masked, envelope.references)),
        attachments=tuple(map(masked, envelope.attachments)),
        writer=masked(envelope.writer),
        delivered_to=tuple(map(masked, envelope.delivered_to)),
        reply_to=masked(envelope.reply_to),
    )
    return Message(envelope, masked(message.text), message.problem)
