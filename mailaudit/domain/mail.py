"""Messages and folders, and how a sync reports on them."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

ID_LENGTH = 12
# The Message-ID of every digest ends so, which keeps digests out of the audit wherever they are filed.
DIGEST_DOMAIN = "digest.mailaudit.invalid"
# Wherever mail holds the secret of a digest, it is read as this and the secret's hash.
HASHED_SECRET = "mailaudit-sha256-"

# Names a message within one folder: an IMAP UID, or a name derived from a local file.
Key = int | bytes


class Role(StrEnum):
    TOPIC = "topic"
    INBOX = "inbox"
    WORKFLOW = "workflow"
    TIME = "time"
    SYSTEM = "system"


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


@dataclass(frozen=True, slots=True)
class Folder:
    name: bytes  # as the server or the file system spells it
    path: str  # decoded, with / between levels
    special_use: str = ""  # an RFC 6154 attribute, in lower case and without the backslash


@dataclass(frozen=True, slots=True)
class FolderStatus:
    """What can be learnt about a folder without opening it. What cannot be told is empty, or 0."""

    token: str = ""  # stays the same for as long as the folder's content does
    mark: str = ""  # survives a rename, but other folders may have it too: a UIDVALIDITY, or an inode
    mailbox_id: str = ""  # survives a rename, and is this folder's alone (RFC 8474). It comes with a listing
    uidnext: int = 0
    messages: int = 0


@dataclass(frozen=True, slots=True)
class Listing:
    """Everything in a folder. A listing that failed raises instead."""

    uidvalidity: int
    keys: list[Key]  # newest first
    mailbox_id: str = ""
    hidden_below: int = 0  # the server shows no UID below this, so one that is missing there may still exist
    count: int | None = None  # as the server gave it, with what the keys leave out


@dataclass
class Synced:
    folders: int = 0
    fetched: int = 0
    recognised: int = 0  # found in a new place without fetching them
    removed: int = 0
    unavailable: int = 0
    postponed: int = 0
    moved: int = 0
    renamed: dict[str, str] = field(default_factory=dict)  # the new path, by the old
    problems: dict[str, str] = field(default_factory=dict)  # by folder
    unforgotten: str = ""  # why excluded mail is still in the files
