"""What a sync needs from any source of mail, and the one way to change it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from imapclient import imap_utf7

from mailaudit.folders.folder import Folder, FolderStatus, Key, LastListing, Listing


@dataclass(frozen=True, slots=True)
class MessageStub:
    """What can be learnt about a message without reading its body."""

    key: Key
    size: int = 0
    received: float | None = None
    hint: bytes | None = None


class Flags(NamedTuple):
    seen: bool
    flagged: bool


class Source(Protocol):
    # Whether a folder's token also changes when a message in it is marked as deleted.
    tokens_cover_flags: bool
    # How much may be fetched in a day, if there is a limit.
    bytes_a_day: int | None
    # Whether a new folder may get the mark of a deleted one.
    reuses_marks: bool
    # After how many days the provider empties "trash" and "junk", where that is known.
    trash_days: Mapping[str, int]

    def folders(self) -> list[Folder]:
        """Every folder that can hold mail."""

    def status(self, folder: Folder) -> FolderStatus:
        """Raises FolderError if there is no such folder."""

    def statuses(self, folders: Sequence[Folder]) -> dict[bytes, FolderStatus]:
        """By name, those that are had more quickly together than one at a time."""

    def listing(self, folder: Folder, last: LastListing | None = None) -> Listing: ...

    def stubs_of(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> list[MessageStub]:
        """Leaves out messages that have gone or cannot be had."""

    def flags(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> dict[Key, Flags]:
        """Of those that are there."""

    def headers(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> Iterator[tuple[Key, bytes]]:
        """Leaves out those that cannot be had."""

    def fetch(
        self, folder: Folder, uidvalidity: int, wanted: Sequence[MessageStub]
    ) -> Iterator[tuple[MessageStub, bytes]]:
        """The messages, perhaps without the content of their attachments. Leaves out those that cannot be had."""


@dataclass(frozen=True, slots=True)
class Identity:
    """How to tell that a key still names the message that is meant."""

    fingerprint: str
    hints: frozenset[bytes]


@dataclass(frozen=True)
class Copies:
    """Some of the messages in one folder."""

    folder: Folder
    uidvalidity: int
    messages: Mapping[Key, Identity]

    def only(self, keys: Iterable[Key]) -> "Copies":
        return replace(self, messages={key: self.messages[key] for key in keys})


class Mover(Source, Protocol):
    """Every change to mail goes through one. It never removes a message's last copy. Refusals are FolderErrors."""

    @property
    def has_labels(self) -> bool:
        """Whether folders are labels, so that a message is in each at most once."""

    @property
    def copies_first(self) -> bool:
        """Whether a move is two commands, between which it may be cut off."""

    def plan(self, originals: Copies, target: Folder) -> dict[Key, str]:
        """Why each that cannot be moved now cannot. Changes nothing."""

    def apply(self, originals: Copies, target: Folder, *, copy_only: bool) -> None:
        """Right after their plan. Flags and dates are kept. If it fails, any part may be done."""

    def check(self, copies: Copies) -> set[Key]:
        """Those that are really there, also if marked as deleted."""

    def checksums(self, copies: Copies) -> dict[Key, bytes]:
        """Of every byte, attachments too. Leaves out those that cannot be read to their end."""

    def finish(self, originals: Copies) -> None:
        """Of moves that stopped halfway: removes the originals. The caller has proven their copies."""

    def undo(self, originals: Copies, copies: Copies) -> None:
        """Of moves that cannot be finished: restores the originals, and removes the copies. Both have been proven."""

    def create(self, path: str, *, subscribed: bool = True) -> str | None:
        """May return the path that it got, where the server has its own place for new folders."""

    def rename(self, folder: Folder, path: str) -> None: ...

    def deliver(self, message: bytes) -> None:
        """Puts mail of our own in the inbox."""


def still_there(source: Source, copies: Copies) -> set[Key]:
    """The keys that name the same messages as before. A body is read only where the headers cannot tell."""
    from mailaudit.mail.reader import read_message  # noqa: PLC0415 (an idle sync reads no mail)

    stubs = source.stubs_of(copies.folder, copies.uidvalidity, list(copies.messages))
    known = {stub.key for stub in stubs if stub.hint in copies.messages[stub.key].hints}
    fetched = source.fetch(copies.folder, copies.uidvalidity, [stub for stub in stubs if stub.key not in known])
    return known | {
        stub.key
        for stub, raw in fetched
        if read_message(raw).envelope.fingerprint == copies.messages[stub.key].fingerprint
    }


def decode_folder_name(name: bytes) -> str:
    """Modified UTF-7 (RFC 3501 5.1.3). A name that is not valid in it, like R&D, stands for itself."""
    if b"&" not in name:
        return name.decode("utf-8", "replace")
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
