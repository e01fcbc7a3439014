"""Reading a directory or file of mail."""

import hashlib
import os
import re
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mailaudit.domain import Folder, Key, Listing
from mailaudit.errors import FolderError, UsageError
from mailaudit.sources.base import MessageStub
from mailaudit.sources.local import layout
from mailaudit.sources.local.formats import mbox
from mailaudit.text.mime import MAX_MESSAGE_BYTES

# File systems round their times, so a later change might leave a time this fresh as it is.
_SETTLED_NS = 2_000_000_000
_MAILDIR_FLAGS = re.compile(r"[:!;]2,(\w*)$")


class Place(NamedTuple):
    path: str
    span: mbox.Span | None = None


class LocalSource:
    tokens_cover_flags = True
    bytes_a_day: int | None = None

    def __init__(self, root: Path) -> None:
        if not root.exists():
            raise UsageError(f"There is nothing at {root}. Check the path.")
        self._folders = layout.find_folders(root)
        if all(folder.unreadable for folder in self._folders.values()):
            cause = next((f" ({folder.unreadable})" for folder in self._folders.values()), "")
            raise UsageError(
                f"Found no mail in {root}{cause}. "
                "Give a Maildir, mbox files, a Thunderbird profile or a tree of .eml files."
            )
        self._places: dict[str, dict[Key, Place]] = {}

    def folders(self) -> list[Folder]:
        return [Folder(path.encode(), path) for path in self._folders]

    def listing(self, folder: Folder, token: str) -> Listing | None:
        local = self._folders[folder.path]
        if local.unreadable:
            raise FolderError(local.unreadable)
        try:
            current = _token(local)
            if token and token == current:
                return None
            self._places[folder.path] = _places(local)
        except OSError as error:
            raise FolderError(error.strerror) from None
        return Listing(0, list(reversed(self._places[folder.path])), current)

    def stubs_of(self, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> list[MessageStub]:
        return [MessageStub(key) for key in keys]

    def fetch(
        self, folder: Folder, uidvalidity: int, wanted: Sequence[MessageStub]
    ) -> Iterator[tuple[MessageStub, bytes]]:
        for stub in wanted:
            path, span = self._places[folder.path][stub.key]
            try:
                with Path(path).open("rb") as file:
                    if span and isinstance(stub.key, bytes):
                        raw, received = mbox.read(file, stub.key, span), None
                    else:
                        received = (status := os.fstat(file.fileno())).st_mtime
                        raw = file.read(min(status.st_size, MAX_MESSAGE_BYTES + 1))
            except OSError:
                continue
            if raw is not None:
                yield MessageStub(stub.key, len(raw), received), raw


def _token(folder: layout.LocalFolder) -> str:
    directories = [maildir / part for maildir in folder.maildirs for part in ("new", "cur")]
    marks = [(path.name, path.stat()) for path in (*directories, *folder.mboxes, *folder.files) if path.exists()]
    if any(time.time_ns() - status.st_ctime_ns < _SETTLED_NS for _, status in marks):
        return ""
    return hashlib.sha256(ascii([(name, s.st_size, s.st_ctime_ns, s.st_ino) for name, s in marks]).encode()).hexdigest()


def _places(folder: layout.LocalFolder) -> dict[Key, Place]:
    """Oldest first, as far as names and order tell."""
    places: dict[Key, Place] = {}
    for maildir in folder.maildirs:
        for entry in sorted(layout.maildir_files(maildir), key=lambda entry: entry.name):
            flags = _MAILDIR_FLAGS.search(entry.name)
            if not (flags and "T" in flags[1]):
                places[os.fsencode(entry.name[: flags.start()] if flags else entry.name)] = Place(entry.path)
    for path in folder.mboxes:
        places.update({key: Place(str(path), span) for key, span in mbox.scan(path).items()})
    for path in folder.files:
        status = path.stat()
        places[os.fsencode(f"{path.name}/{status.st_size}/{status.st_mtime_ns}")] = Place(str(path))
    return places
