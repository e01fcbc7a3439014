"""A folder, as its source shows it."""

from dataclasses import dataclass

# Names a message within one folder: an IMAP UID, or a name derived from a local file.
Key = int | bytes


@dataclass(frozen=True, slots=True)
class Folder:
    name: bytes  # as the server or the file system spells it
    path: str  # decoded, with / between levels
    special_use: str = ""  # an RFC 6154 attribute, in lower case and without the backslash


@dataclass(frozen=True, slots=True)
class FolderStatus:
    """What can be learnt about a folder without opening it. What cannot be told is empty, or 0."""

    token: str = ""  # stays the same for as long as the folder's content does
    mark: str = ""  # a UIDVALIDITY or an inode. As a rule it survives a rename, but other folders may have it too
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
    no_mail: frozenset[Key] = frozenset()  # what else lies there, such as notes


@dataclass(frozen=True, slots=True)
class LastListing:
    """The keys that a folder had when it had this token. A source may then ask only for what has changed."""

    token: str
    keys: set[Key]
