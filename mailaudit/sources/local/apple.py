"""Apple Mail's own store: V10/ACCOUNT/NAME.mbox/UUID/Data/1/Messages/N.emlx.

An .emlx file is a line with the message's length, the message, and a property list with its flags.
"""

import os
import plistlib
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

_UUID = r"[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}"
_VERSION = re.compile(r"V\d\d?")
_ACCOUNT = re.compile(rf"(?i){_UUID}|(?:IMAP|POP|EWS|AosIMAP)-.+|Mailboxes")
_INNER_LEVEL = re.compile(rf"(?i:{_UUID})|Data|Messages")
_LENGTH = re.compile(rb"(\d{1,12})[ \t]*(?:\r\n?|\n)(?=>?From |[A-Za-z][\w-]*:)")
_PLIST = re.compile(rb"\s*<\?xml[^>]*>\s*(?:<!DOCTYPE plist|<plist)")
_TAIL = 16 << 10
_DELETED = 2


class EmlxProperties(NamedTuple):
    deleted: bool = False
    received: float | None = None


def accounts(root: Path) -> list[Path]:
    """If root is ~/Library/Mail or the directory of one version. Older versions are what an upgrade left behind."""
    versions = [path for path in (root, *root.glob("V[0-9]*")) if _VERSION.fullmatch(path.name) and path.is_dir()]
    for version in sorted(versions, key=lambda path: -int(path.name[1:])):
        if found := sorted(filter(_is_account, version.glob("*"))):
            return found
    return []


def is_no_folder(directory: Path) -> bool:
    """Whether it is a level above the folders."""
    return _is_account(directory) or bool(_VERSION.fullmatch(directory.name) and accounts(directory))


def is_index(directory: Path) -> bool:
    return directory.name == "MailData" and bool(_VERSION.fullmatch(directory.parent.name))


def is_bundle(directory: Path, names: Collection[str]) -> bool:
    """Whether it is one folder of the store, or of an export."""
    return _is_named_as_folder(directory) and any(name == "mbox" or _INNER_LEVEL.fullmatch(name) for name in names)


def holds_messages_of_its_parent(directory: Path) -> bool:
    return bool(_INNER_LEVEL.fullmatch(directory.name)) and _is_named_as_folder(directory.parent)


def _is_named_as_folder(directory: Path) -> bool:
    return directory.name.lower().endswith((".mbox", ".imapmbox"))


def _is_account(directory: Path) -> bool:
    is_named_so = re.fullmatch(_UUID, directory.name, re.IGNORECASE) or (
        _ACCOUNT.fullmatch(directory.name) and _VERSION.fullmatch(directory.parent.name)
    )
    return bool(is_named_so) and any(path.is_dir() for path in directory.glob("*.*mbox"))


def starts_like_emlx(start: bytes) -> bool:
    return bool(_LENGTH.match(start))


def without_wrapping(raw: bytes) -> bytes:
    if not (length := _LENGTH.match(raw)):
        return raw
    stop = length.end() + int(length[1])
    # The length is wrong once the line ends have been converted.
    if not _PLIST.match(raw, stop) and _PLIST.match(raw, last := max(0, raw.rfind(b"<?xml"))):
        stop = last
    return raw[length.end() : stop]


def properties_of(path: Path) -> EmlxProperties:
    try:
        with path.open("rb") as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - _TAIL))
            tail = file.read()
        properties = plistlib.loads(tail[tail.rindex(b"<?xml") :])
        return EmlxProperties(
            bool(int(properties.get("flags", 0)) & _DELETED), float(properties.get("date-received", 0)) or None
        )
    except Exception:  # plistlib raises all kinds, and the message is of use without
        return EmlxProperties()
