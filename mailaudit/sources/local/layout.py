"""Working out the folders in a tree of Maildirs, mbox files and single messages."""

import os
import re
import unicodedata
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from mailaudit.sources.base import decode_folder_name
from mailaudit.sources.local import apple, mh, packing, skipped
from mailaudit.sources.local.formats import eml, emlx, maildir, saved, takeout
from mailaudit.sources.local.formats.base import MailFormat
from mailaudit.sources.local.formats.mbox import Mbox, holds_several
from mailaudit.sources.local.formats.separators import starts_like_mbox
from mailaudit.sources.local.message_file import COMPOUND_FILE
from mailaudit.sources.local.unreadable import Unreadable

MAX_LEVELS = 64
SINGLE_MESSAGES = (eml, emlx, saved)

_BY_ENDING: dict[str, MailFormat] = {".eml": eml, ".emlx": emlx}
_NOT_MAIL = (".msf", ".dat", ".json", ".sqlite", ".html", ".mozmsgs", ".wdseml", ".bak")
_STORE_ENDING = re.compile(r"(?i)(?<=.)\.(sbd|mbox|mbx|imapmbox)$")
# Numbered files, like 0042.5a587ae6, hold one message even if they begin as an mbox does.
_NUMBERED = re.compile(r"\d+\.(?:[0-9a-f]{8,}|txt)?")
_SECOND_MESSAGE_WITHIN = 256 << 10

_Levels = tuple[str, ...]


@dataclass
class LocalFolder:
    """Everything on disk that is shown under one folder path."""

    stores: list[tuple[MailFormat, Path]] = field(default_factory=list)
    unreadable: str = ""


def accounts_in(root: Path) -> list[Path]:
    """The accounts' directories, if root holds several as Thunderbird or Apple Mail does."""
    return _thunderbird_accounts(root) or apple.accounts(root)


def _thunderbird_accounts(root: Path) -> list[Path]:
    """The accounts' directories, if root is a Thunderbird profile or holds profiles."""
    profiles = [root, *root.glob("*"), *root.glob("Profiles/*")] if (root / "profiles.ini").exists() else [root]
    return sorted(
        account
        for profile in profiles
        if (profile / "prefs.js").exists()
        or (profile / "ImapMail").is_dir()
        or (profile / "Mail/Local Folders").is_dir()
        for store in ("Mail", "ImapMail")
        for account in (profile / store).glob("*")
        if account.is_dir() and account.name not in ("Feeds", "smart mailboxes")
    )


def find_folders(
    root: Path, unread: dict[Path, str] | None = None, takeouts: takeout.KnownFolders | None = None
) -> dict[str, LocalFolder]:
    """By path. The root's own messages are INBOX; loose ones, if alone, take its name. unread: what was skipped."""
    search = _FolderSearch(root, {} if unread is None else unread, {} if takeouts is None else takeouts)
    if root.is_dir():
        search.directory(root, ())
    else:
        is_export = root.name == "mbox" and apple.is_bundle(root.parent, [root.name])
        search.file(root, _levels(root.parent.name) if is_export else (), _Siblings(set(), []))
        # Thunderbird keeps the subfolders of an mbox beside it.
        if (subfolders := root.with_name(f"{root.name}.sbd")).is_dir():
            search.directory(subfolders, _levels(root.name))
    found = search.found
    # A Maildir may get folders, and must keep its name when it does.
    alone = len(found) == 1 and not maildir.is_one(root)
    if () in found and ("INBOX",) in found:
        found[("INBOX", "(top level)")] = found.pop(())
    return {"/".join(levels) or (_decoded(root.name) if alone else "INBOX"): item for levels, item in found.items()}


@dataclass
class _Siblings:
    names: set[str]
    files: list[str]

    @cached_property
    def look_like_mh(self) -> bool:
        return mh.looks_like_one(self.files)


class _FolderSearch:
    def __init__(self, root: Path, unread: dict[Path, str], takeouts: takeout.KnownFolders) -> None:
        self.found: dict[_Levels, LocalFolder] = {}
        self._root, self._unread, self._takeouts = root, unread, takeouts
        self._visited: set[object] = set()
        self._spool = packing.Spool()

    def directory(self, path: Path, levels: _Levels) -> None:
        if len(path.parts) - len(self._root.parts) > MAX_LEVELS or len(levels) > MAX_LEVELS:
            self._unread[path] = f"nested more than {MAX_LEVELS} deep"
            return
        entries = self._entries(path, levels)
        siblings = _Siblings({entry.name for entry in entries}, [entry.name for entry in entries if entry.is_file()])
        if path == self._root and apple.is_bundle(path, siblings.names):
            levels = _levels(path.name)
        is_maildir = maildir.has_its_parts({entry.name for entry in entries if entry.is_dir()})
        if is_maildir:
            self._add(levels, maildir, path)
        for entry in entries:
            if is_maildir and entry.name in maildir.PARTS:
                continue
            name, child = entry.name, path / entry.name
            if name.lower().endswith(_NOT_MAIL):
                self._skip(child, "by its ending a backup or a program's data. If it is mail, rename it")
            elif entry.is_dir():
                self._subdirectory(child, levels)
            elif not entry.is_file():
                self._skip(child, "a broken link, or no ordinary file")
            elif not (name.startswith(".") or mh.is_removed(name)):
                self.file(child, levels, siblings)

    def _entries(self, path: Path, levels: _Levels) -> list[os.DirEntry[str]]:
        try:
            status = path.stat()
            # Some network file systems have no inodes.
            if (identity := (status.st_dev, status.st_ino) if status.st_ino else path.resolve()) in self._visited:
                return []
            self._visited.add(identity)
            return sorted(os.scandir(path), key=lambda entry: (entry.is_symlink(), entry.name))
        except OSError as error:
            self._fail(levels, error.strerror)
            return []

    def _subdirectory(self, path: Path, levels: _Levels) -> None:
        name = path.name
        if name.startswith("."):
            if name.endswith(".directory"):  # KMail's subfolders
                self.directory(path, (*levels, _decoded(name[1:].removesuffix(".directory"))))
            elif maildir.is_one(path):  # Maildir++
                self.directory(path, levels + tuple(map(_decoded, filter(None, name.split(".")))))
        elif apple.holds_messages_of_its_parent(path):
            self._apple_data(path, levels)
        elif not apple.is_index(path):
            self.directory(path, levels if apple.is_no_folder(path) else levels + _levels(name))

    def _apple_data(self, path: Path, levels: _Levels) -> None:
        for directory, inner, files in os.walk(path, onerror=lambda error: self._fail(levels, error.strerror)):
            inner[:] = sorted(set(inner) - {"Attachments"})
            for name in sorted(name for name in files if not name.startswith(".")):
                self.file(Path(directory, name), levels, _Siblings(set(), []))

    def file(self, path: Path, levels: _Levels, siblings: _Siblings) -> None:
        if kind := _BY_ENDING.get(path.suffix.lower()):
            self._add(levels, kind, path)
            return
        name = packing.ENDING.sub("", path.name)
        # Apple Mail exports a folder as NAME.mbox/mbox.
        as_mbox = levels if name == "mbox" and levels else levels + _levels(name)
        is_named_mbox = f"{path.name}.msf" in siblings.names or name.lower().endswith(".mbox")
        try:
            start, is_packed = packing.start_of(path)
            if kind := _single_message(path, start, is_packed, siblings):
                self._add(levels, kind, path)
            elif starts_like_mbox(start) or (is_named_mbox and not start):
                mbox = Mbox(self._spool if is_packed else None)
                labels = takeout.labels(mbox, path, self._takeouts) if self._is_takeout(path, start) else []
                for label in labels:
                    self._add(tuple(label.folder.split("/")), label, path)
                if not labels:
                    self._add(as_mbox, mbox, path)
            elif start.strip():
                self._skip(path, skipped.remedy_for(start, str(path)) or skipped.NO_MAIL)
        except OSError as error:
            self._fail(as_mbox, error.strerror)
        except Unreadable as error:
            self._skip(path, str(error))

    def _is_takeout(self, path: Path, start: bytes) -> bool:
        """A mail program's own file is one folder, whatever labels its mail once had."""
        name = packing.ENDING.sub("", path.name).lower()
        is_named_so = name.endswith(".mbox") or (path == self._root and name != "mbox")
        return is_named_so and takeout.starts_like_one(start) and not path.with_name(f"{path.name}.msf").exists()

    def _add(self, levels: _Levels, kind: MailFormat, path: Path) -> None:
        self.found.setdefault(levels, LocalFolder()).stores.append((kind, path))

    def _fail(self, levels: _Levels, cause: str | None) -> None:
        self.found.setdefault(levels, LocalFolder()).unreadable = cause or "unreadable"

    def _skip(self, path: Path, cause: str) -> None:
        if path == self._root or not (path.name.startswith(".") or skipped.is_housekeeping(path.name)):
            self._unread[path] = cause


def _single_message(path: Path, start: bytes, is_packed: bool, siblings: _Siblings) -> MailFormat | None:
    name = packing.ENDING.sub("", path.name).lower()
    if (start.startswith(COMPOUND_FILE) and name.endswith(".msg")) or (is_packed and name.endswith(".eml")):
        return saved
    if apple.starts_like_emlx(start) and eml.starts_like_one(start.partition(b"\n")[2]):
        return emlx
    if not starts_like_mbox(start):
        return (saved if is_packed else eml) if eml.starts_like_one(start) else None
    if f"{path.name}.msf" in siblings.names:
        return None
    if _NUMBERED.fullmatch(path.name):
        return eml
    is_mh = mh.is_message(name) and (
        mh.is_marked_as_one(siblings.names)
        or (siblings.look_like_mh and not holds_several(packing.start_of(path, _SECOND_MESSAGE_WITHIN)[0]))
    )
    return saved if is_mh else None


def can_name_a_folder(level: str) -> bool:
    """Whether a directory of this name would be found again as that folder, on any system."""
    is_special = level.startswith(".") or level in maildir.PARTS or level.lower().endswith(_NOT_MAIL)
    return bool(level.strip()) and not (is_special or _STORE_ENDING.search(level) or set(level) & set("\\:"))


def _levels(name: str) -> tuple[str, ...]:
    return (_decoded(_STORE_ENDING.sub("", name)),)


@lru_cache(maxsize=4096)
def _decoded(name: str) -> str:
    return unicodedata.normalize("NFC", decode_folder_name(os.fsencode(name)))
