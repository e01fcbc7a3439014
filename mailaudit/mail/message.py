"""A message, with and without its text."""

from dataclasses import dataclass
from datetime import UTC, datetime

ID_LENGTH = 12

# The Message-ID of every digest ends so, which keeps digests out of the audit wherever they are filed.
DIGEST_DOMAIN = "digest.mailaudit.invalid"

# Wherever mail holds the secret of a digest, it is read as this and the secret's hash.
HASHED_SECRET = "mailaudit-sha256-"


@dataclass(frozen=True, slots=True)
class Envelope:
    """A message without its text."""

    fingerprint: str
    message_id: str = ""
    subject: str = ""
    sender: str = ""
    sender_name: str = ""
    recipients: tuple[str, ...] = ()
    sent: float | None = None
    references: tuple[str, ...] = ()
    list_id: str = ""
    attachments: tuple[str, ...] = ()
    text_hash: int = 0
    writer: str = ""  # where a list or a relay has put its own address in From
    utc_offset: int | None = None  # of the Date header, in seconds
    delivered_to: tuple[str, ...] = ()  # as the delivery headers have it, an alias before its mailbox
    reply_to: str = ""  # unless it is the sender's or the writer's own

    @property
    def id(self) -> str:
        return self.fingerprint[:ID_LENGTH]

    @property
    def year(self) -> int | None:
        """As the Date header has it."""
        return None if self.sent is None else datetime.fromtimestamp(self.sent + (self.utc_offset or 0), UTC).year

    @property
    def is_digest(self) -> bool:
        """Or a reply to one. store.messages.IS_DIGEST says the same in SQL."""
        return HASHED_SECRET in self.subject or DIGEST_DOMAIN in "".join((self.message_id, *self.references))

    @property
    def origin(self) -> str:
        """What a filter would know it by."""
        return self.list_id or self.sender

    @property
    def person(self) -> str:
        """The address that counts as evidence."""
        return self.writer or self.sender

    @property
    def author(self) -> str:
        if self.sender and self.sender_name:
            return f"{self.sender_name} <{self.sender}>"
        return self.sender or self.sender_name


@dataclass(frozen=True, slots=True)
class Message:
    envelope: Envelope
    text: str = ""
    problem: str = ""  # why it was read only in part
