"""Changing a Maildir, as a mail client does: a move is one rename, which no crash can leave half done."""

import hashlib
import os
import re
import secrets
import sys
import time
from functools import partial
from pathlib import Path

from mailaudit.errors import FolderError, UsageError
from mailaudit.folders.folder import Folder, Key
from mailaudit.sources.base import Copies, encode_folder_path, still_there
from mailaudit.sources.local import layout
from mailaudit.sources.local.formats import eml, maildir
from mailaudit.sources.local.source import LocalSource

_SIZES = re.compile(r",[SW]=\d+")
# Windows would take these for a path, a stream or a device, or drop the end.
_NO_NAME_ON_WINDOWS = re.compile(r'[<>:"\\|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)', re.IGNORECASE)


class MaildirMover(LocalSource):
    has_labels = copies_first = False

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._root = root
        self._files: dict[str, dict[Key, str]] = {}

    def plan(self, originals: Copies, target: Folder) -> dict[Key, str]:
        source, destination = self._maildir(originals.folder), self._maildir(target)
        there, files = self.check(originals), self._files[originals.folder.path]
        meanings = _keywords(source), _keywords(destination)
        obstacles = {}
        for key in originals.messages:
            letters = filter(str.islower, maildir.split_name(files.get(key, ""))[1])
            if key not in there:
                obstacles[key] = "it is no longer there"
            elif any(meanings[0].get(letter) != meanings[1].get(letter) for letter in letters):
                obstacles[key] = "it has a keyword that Dovecot spells otherwise there; move it through the server"
        return obstacles

    def apply(self, originals: Copies, target: Folder, *, copy_only: bool) -> None:
        destination, path, gone = self._maildir(target), originals.folder.path, False
        with self._reading(target):
            for key in originals.messages:
                if key in self._files[path] and not Path(self._files[path][key]).exists():
                    # Another program has renamed it since the plan, as for a new flag.
                    self._files[path] = maildir.files(self._maildir(originals.folder))
                if file := self._files[path].pop(key, None):
                    _rename_into(destination, Path(file))
                else:
                    gone = True
        if gone:
            raise FolderError("it is no longer there")

    def check(self, copies: Copies) -> set[Key]:
        path = copies.folder.path
        # A large folder is listed once for all of a batch, unless another program has renamed files meanwhile.
        known = self._files.get(path, {})
        if not all(key in known and Path(known[key]).exists() for key in copies.messages):
            with self._reading(copies.folder):
                self._files[path] = maildir.files(self._maildir(copies.folder))
        present = copies.only(copies.messages.keys() & self._files[path].keys())
        self._readers.setdefault(path, {}).update(
            {key: partial(eml.read, self._files[path][key]) for key in present.messages}
        )
        return still_there(self, present)

    def checksums(self, copies: Copies) -> dict[Key, bytes]:
        with self._reading(copies.folder):
            files = maildir.files(self._maildir(copies.folder))
            return {key: _checksum(Path(files[key])) for key in copies.messages if key in files}

    def finish(self, originals: Copies) -> None:
        raise FolderError("another program has copied it")

    def undo(self, originals: Copies, copies: Copies) -> None:
        raise FolderError("another program has copied it")

    def create(self, path: str, *, subscribed: bool = True) -> None:
        directory = self._directory_for(path)
        try:
            for part in reversed(maildir.PARTS):
                (directory / part).mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise FolderError(f"Cannot create {directory}: {error.strerror}.") from None
        self._folders = layout.find_folders(self._root)

    def rename(self, folder: Folder, path: str) -> None:
        with self._reading(folder):
            old, new = self._maildir(folder), self._directory_for(path)
            new.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            old.rename(new)
        self._folders = layout.find_folders(self._root)

    def deliver(self, message: bytes) -> None:
        inbox = next((folder for folder in self.folders() if folder.path.upper() == "INBOX"), Folder(b"INBOX", "INBOX"))
        directory, name = self._maildir(inbox), _new_name("")
        with self._reading(inbox):
            with open(directory / "tmp" / name, "xb", opener=lambda path, how: os.open(path, how, 0o600)) as file:
                file.write(message.replace(b"\r\n", b"\n"))
                file.flush()
                os.fsync(file.fileno())
            (directory / "tmp" / name).rename(directory / "new" / name)

    def _maildir(self, folder: Folder) -> Path:
        with self._reading(folder) as local:
            kind, store = local.stores[0]
        if kind is not maildir or len(local.stores) > 1:
            raise FolderError(f"{folder.path} is no plain Maildir, and mailaudit writes to no other format")
        if store.with_name(f"{store.name}.msf").exists():
            raise FolderError(f"Thunderbird keeps an index of {folder.path}; move the message in Thunderbird")
        return store

    def _directory_for(self, path: str) -> Path:
        """In the layout and spelling of the folders that are there."""
        existing = {
            name: store for name, item in self._folders.items() for kind, store in item.stores if kind is maildir
        }
        others = [store for store in existing.values() if store != self._root]
        dotted = any(store.name.startswith(".") for store in others) or (bool(existing) and not others)
        spelt = path if any(not store.name.isascii() for store in others) else encode_folder_path(path)
        levels = spelt.split("/")
        if not existing:
            raise FolderError(f"There is no Maildir in {self._root}, and mailaudit writes to no other format.")
        if not path.isprintable() or not all(_can_be_made(level) and not (dotted and "." in level) for level in levels):
            raise UsageError(f"{path!r} cannot be a folder's name in this Maildir. Choose another.")
        if dotted:
            return self._root / ".".join(["", *levels])
        parent = existing.get(path.rpartition("/")[0], self._root)
        return self._root.joinpath(*levels) if parent == self._root else parent / levels[-1]


def _checksum(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _can_be_made(name: str) -> bool:
    return layout.can_name_a_folder(name) and not (sys.platform == "win32" and _NO_NAME_ON_WINDOWS.search(name))


def _rename_into(destination: Path, file: Path) -> None:
    unique, info = maildir.split_name(file.name)
    (destination / file.parent.name).mkdir(mode=0o700, exist_ok=True)
    # mbsync and offlineimap tie a name to a UID in one folder, so the message needs a new one.
    name = _new_name(unique.partition(".")[0]) + "".join(_SIZES.findall(unique)) + info
    file.rename(destination / file.parent.name / name)


def _new_name(seconds: str) -> str:
    """Programs order a Maildir by the time at the start of its names."""
    return f"{seconds if seconds.isdecimal() else int(time.time())}.R{secrets.token_hex(8)}.mailaudit"


def _keywords(directory: Path) -> dict[str, bytes]:
    """Dovecot gives the letters a to z a meaning for each folder."""
    file = directory / "dovecot-keywords"
    lines = re.findall(rb"(?m)^(\d\d?) (.*)$", file.read_bytes()) if file.is_file() else []
    return {chr(ord("a") + int(number)): name for number, name in lines}
