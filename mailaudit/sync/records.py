"""What one sync leaves for the next."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from mailaudit.folders.folder import FolderStatus
from mailaudit.store.record import RecordWithoutMail, Timestamp


@dataclass
class LastSync(RecordWithoutMail, stored_as="last sync"):
    """The last that read every folder."""

    at: Timestamp | None = None
    was_whole: bool = False  # it left no mail for later
    moves_waiting: dict[str, int] = field(default_factory=dict)  # interrupted moves, by the folder that they wait for
    lull: Annotated[float, Field(gt=-1e12, lt=1e12)] = 0  # seconds from the newest mail to the first sync
    tidied: Timestamp = 0


@dataclass
class ListedFolders(RecordWithoutMail, stored_as="listed folders"):
    """Also those that are not read."""

    paths: list[str] | None = None


@dataclass
class FolderEvents(RecordWithoutMail, stored_as="folder events"):
    recorded_until: Timestamp | None = None  # folders made or removed before then have their events
    made_by_mailaudit: str | None = None  # the path of one that has none yet


@dataclass
class Downloaded(RecordWithoutMail, stored_as="downloaded"):
    since: Timestamp = 0
    size: int = 0


@dataclass
class GmailArchive(RecordWithoutMail, stored_as="gmail archive"):
    is_in_first_reading: bool = False


class Double(NamedTuple):
    fingerprint: str
    copies_before: int
    at: Timestamp


@dataclass
class Doubles(RecordWithoutMail, stored_as="doubles"):
    found: list[Double] = field(default_factory=list)


@dataclass
class Forgetting(RecordWithoutMail, stored_as="forgetting"):
    folders: list[int] = field(default_factory=list)  # the excluded ones whose rows are gone
    left: Literal["files", "log"] | None = None  # where the removal of traces goes on


class Window(NamedTuple):
    messages: int
    shown: int  # 0 until it is sure that the server hides mail


@dataclass
class Windows(RecordWithoutMail, stored_as="windows"):
    by_folder: dict[int, Window] = field(default_factory=dict)


@dataclass(frozen=True)
class ExcludedFolder:
    path: str
    excluded_as: str  # the path that the configuration covers
    status: FolderStatus
    missing_since: Timestamp = 0.0


@dataclass
class ExcludedFolders(RecordWithoutMail, stored_as="excluded folders"):
    folders: list[ExcludedFolder] = field(default_factory=list)


class FolderCounts(NamedTuple):
    token: str
    mark: str
    uidnext: int  # 0 on disk
    messages: int


@dataclass
class TrafficCounts(RecordWithoutMail, stored_as="traffic"):
    """By path."""

    at: Timestamp = 0
    unread_folders: dict[str, FolderCounts] | None = None
    inboxes: dict[str, tuple[str, int]] = field(default_factory=dict)  # the mark and the next UID
    excluded_gained: Timestamp = 0  # when an excluded folder was last seen to gain mail
    originals_since: Timestamp = 0  # what has vanished since then may have its copy there, and is yet to be forgotten


class TrashStatus(NamedTuple):
    token: str = ""
    mark: str | None = None
    uidnext: int = 0


@dataclass
class SeenTrash(RecordWithoutMail, stored_as="trash"):
    """The trash and junk folders, by path."""

    special_uses: dict[str, str] = field(default_factory=dict)  # of those that were last listed
    statuses: dict[str, TrashStatus] = field(default_factory=dict)


@dataclass
class TrashKeys(RecordWithoutMail, stored_as="trash keys"):
    """On disk, where no UID tells what is new: a checksum of each message's key, by the folder's path."""

    checksums: dict[str, list[int]] = field(default_factory=dict)
