"""What a sync needs from any source of mail. Nothing here changes the source."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

from imapclient import imap_utf7

from mailaudit.domain import Folder, Key, Listing


@dataclass(frozen=True, slots=True)
class MessageStub:
    """What can be learnt about a message without reading its body."""

    key: Key
    size: int = 0
    received: float | None = None
    hint: bytes | None = None


class Source(Protocol):
    # Whether a folder's token also changes when a message in it is marked as deleted.
    tokens_cover_flags: bool
    # How much may be fetched in a day, if there is a limit.
    bytes_a_day: int | None

    def folders(self) -> list[Folder]:
        """Every folder that can hold mail."""

    def listing(self, folder: Folder, token: str) -> Listing | None:
        """None if the folder is as it was when it gave this token."""

    def stubs_of(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> list[MessageStub]:
        """Leaves out messages that have gone or cannot be had."""

    def fetch(
        self, folder: Folder, uidvalidity: int, wanted: Sequence[MessageStub]
    ) -> Iterator[tuple[MessageStub, bytes]]:
        """The messages, perhaps without the content of their attachments. Leaves out those that cannot be had."""


def decode_folder_name(name: bytes) -> str:
    """Modified UTF-7 (RFC 3501 5.1.3). A name that is not valid in it, like R&D, stands for itself."""
    try:
        decoded: str = imap_utf7.decode(name)
        if imap_utf7.encode(decoded) == name and decoded.encode():
            return decoded
    except UnicodeError:
        pass
    return name.decode("utf-8", "replace")


def encode_folder_path(path: str) -> str:
    return "/".join(imap_utf7.encode(level).decode() for level in path.split("/"))


def with_distinct_paths(folders: list[Folder]) -> list[Folder]:
    """Two spellings can decode to one path; the later ones get a number."""
    taken: set[str] = set()
    distinct = []
    for folder in sorted(folders, key=lambda folder: folder.name):
        path, copy = folder.path, 1
        while path in taken:
            copy += 1
            path = f"{folder.path} ({copy})"
        taken.add(path)
        distinct.append(Folder(folder.name, path, folder.special_use))
    return distinct
