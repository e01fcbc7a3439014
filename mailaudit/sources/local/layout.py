"""Working out the folders in a tree of Maildirs, mbox files and single messages."""

import logging
import os
import re
import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from mailaudit.sources.base import decode_folder_name
from mailaudit.sources.local.formats import eml, maildir, mbox
from mailaudit.sources.local.formats.base import Format

log = logging.getLogger(__name__)

MAX_LEVELS = 64

_NOT_MAIL = (".msf", ".dat", ".json", ".sqlite", ".html", ".mozmsgs", ".wdseml", ".bak")
_STORE_ENDING = re.compile(r"(?i)(?<=.)\.(sbd|mbox|mbx)$")
# Numbered files, like 0042.5a587ae6, hold one message even if they begin as an mbox does.
_NUMBERED = re.compile(r"\d+\.(?:[0-9a-f]{8,}|txt)?")


@dataclass
class LocalFolder:
    """Everything on disk that is shown under one folder path."""

    stores: list[tuple[Format, Path]] = field(default_factory=list)
    unreadable: str = ""


def thunderbird_accounts(root: Path) -> list[Path]:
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


def find_folders(root: Path) -> dict[str, LocalFolder]:
    """By path. The root's own messages are the inbox, unless they are all there is."""
    found: dict[tuple[str, ...], LocalFolder] = {}
    if root.is_dir():
        _Walk(found).directory(root, ())
    else:
        _add_file(found, root, (), set())
        # Thunderbird keeps the subfolders of an mbox beside it.
        if (subfolders := root.with_name(f"{root.name}.sbd")).is_dir():
            _Walk(found).directory(subfolders, _levels(root.name))
    alone = len(found) == 1
    if () in found and ("INBOX",) in found:
        found[("INBOX", "(top level)")] = found.pop(())
    return {"/".join(levels) or (_decoded(root.name) if alone else "INBOX"): one for levels, one in found.items()}


class _Walk:
    def __init__(self, found: dict[tuple[str, ...], LocalFolder]) -> None:
        self._found = found
        self._visited: set[object] = set()

    def directory(self, path: Path, levels: tuple[str, ...]) -> None:
        if len(levels) > MAX_LEVELS:
            log.warning("Skipped folders nested more than %d deep.", MAX_LEVELS)
            return
        try:
            status = path.stat()
            # Some network file systems have no inodes.
            if (identity := (status.st_dev, status.st_ino) if status.st_ino else path.resolve()) in self._visited:
                return
            self._visited.add(identity)
            entries = sorted(os.scandir(path), key=lambda entry: (entry.is_symlink(), entry.name))
        except OSError as error:
            self._found.setdefault(levels, LocalFolder()).unreadable = error.strerror or "unreadable"
            return
        names = {entry.name for entry in entries}
        is_maildir = maildir.has_its_parts({entry.name for entry in entries if entry.is_dir()})
        if is_maildir:
            self._found.setdefault(levels, LocalFolder()).stores.append((maildir, path))
        for entry in entries:
            if entry.name.lower().endswith(_NOT_MAIL) or (is_maildir and entry.name in maildir.PARTS):
                continue
            child = path / entry.name
            if entry.is_dir():
                if not entry.name.startswith("."):
                    self.directory(child, levels + _levels(entry.name))
                elif entry.name.endswith(".directory"):  # KMail's subfolders
                    self.directory(child, (*levels, _decoded(entry.name[1:].removesuffix(".directory"))))
                elif maildir.is_one(child):  # Maildir++
                    self.directory(child, levels + tuple(map(_decoded, filter(None, entry.name.split(".")))))
            elif entry.is_file() and not entry.name.startswith("."):
                _add_file(self._found, child, levels, names)


def _add_file(
    found: dict[tuple[str, ...], LocalFolder], path: Path, levels: tuple[str, ...], siblings: set[str]
) -> None:
    if path.suffix.lower() == ".eml":
        found.setdefault(levels, LocalFolder()).stores.append((eml, path))
        return
    # Apple Mail exports a folder as NAME.mbox/mbox.
    as_mbox = levels if path.name == "mbox" and levels else levels + _levels(path.name)
    try:
        with path.open("rb") as file:
            start = file.read(4096)
    except OSError as error:
        found.setdefault(as_mbox, LocalFolder()).unreadable = error.strerror or "unreadable"
        return
    indexed = f"{path.name}.msf" in siblings
    named_mbox = indexed or path.suffix.lower() == ".mbox"
    if (named_mbox and not start) or (mbox.starts_like_one(start) and (indexed or not _NUMBERED.fullmatch(path.name))):
        found.setdefault(as_mbox, LocalFolder()).stores.append((mbox, path))
    elif mbox.starts_like_one(start) or eml.starts_like_one(start):
        found.setdefault(levels, LocalFolder()).stores.append((eml, path))


def can_name_a_folder(level: str) -> bool:
    """Whether a directory of this name would be found again as that folder, on any system."""
    is_special = level.startswith(".") or level in maildir.PARTS or level.lower().endswith(_NOT_MAIL)
    return bool(level.strip()) and not (is_special or _STORE_ENDING.search(level) or set(level) & set("\\:"))


def _levels(name: str) -> tuple[str, ...]:
    return (_decoded(_STORE_ENDING.sub("", name)),)


@lru_cache(maxsize=4096)
def _decoded(name: str) -> str:
    return unicodedata.normalize("NFC", decode_folder_name(os.fsencode(name)))
