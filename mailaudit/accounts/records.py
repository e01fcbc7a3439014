"""What is kept of an account as a whole."""

from dataclasses import dataclass, field
from typing import Literal

from mailaudit.config import Role
from mailaudit.store.record import RecordWithoutMail, Timestamp

Activity = Literal["sync", "watch", "audit", "digest", "bridge", "configuration"]


@dataclass(frozen=True)
class Problem:
    activity: Activity
    since: Timestamp
    failures: int
    message: str
    needs_user: bool


@dataclass
class Problems(RecordWithoutMail, stored_as="problems"):
    by_activity: dict[Activity, Problem] = field(default_factory=dict)


@dataclass
class ConfiguredIn(RecordWithoutMail, stored_as="configured in"):
    """Where mail on disk is configured, for commands that name it by its path."""

    file: str = ""


@dataclass
class TakeoutFolders(RecordWithoutMail, stored_as="takeout folders"):
    """It takes a scan of the whole file to find them."""

    by_file: dict[str, list[str]] = field(default_factory=dict)


@dataclass
class RolesByMail(RecordWithoutMail, stored_as="roles by mail"):
    """The roles that only the mail of a folder shows, as of the last time that it was all read. By folder."""

    is_read: bool = False
    roles: dict[int, Role] = field(default_factory=dict)
    reasons: dict[int, str] = field(default_factory=dict)
