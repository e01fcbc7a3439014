"""Maildir: a message's flags are at the end of its file's name."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import cast

from mailaudit.folders.folder import Key
from mailaudit.sources.local.formats import eml
from mailaudit.sources.local.formats.base import Reader

PARTS = ("cur", "new", "tmp")
# What stays of a name, and its flags. It ends in NUL, so that all of a folder's names can be split in one call.
_NAME = re.compile(r"((?:[^\0:!;]++|[:!;](?!2,\w*\0))*+)([^\0]*)\0")


def is_one(path: Path) -> bool:
    return has_its_parts({part for part in PARTS if (path / part).is_dir()})


def has_its_parts(directories: set[str]) -> bool:
    return "cur" in directories or {"new", "tmp"} <= directories


def watched(store: Path) -> list[str]:
    # new before cur: a message that a client moves meanwhile is then seen twice, not never.
    return [f"{store}/new", f"{store}/cur"]


class Files(Mapping[Key, Reader]):
    """Without hidden files, and mail that is marked as deleted.

    It holds next to nothing beside the keys, since a first sync has those of all folders at once.
    """

    def __init__(self, store: Path) -> None:
        self._new, self._cur = watched(store)
        new, cur = _names_in(self._new), _names_in(self._cur)
        self._only_new = set(new).difference(cur) if new else set()
        listed = _NAME.findall("\0".join([*sorted(new + cur), ""]))
        live = [entry for entry in listed if entry[0] and entry[0][0] != "." and "T" not in entry[1]]
        keys = os.fsencode("\0".join([unique for unique, _ in live])).split(b"\0") if live else []
        self._flags: dict[Key, str] = dict(zip(keys, [sys.intern(flags) for _, flags in live], strict=True))

    def path(self, key: Key) -> str:
        name = os.fsdecode(cast(bytes, key)) + self._flags[key]
        return f"{self._new if name in self._only_new else self._cur}{os.sep}{name}"

    def __getitem__(self, key: Key) -> Reader:
        return partial(eml.read, self.path(key))

    def __iter__(self) -> Iterator[Key]:
        return iter(self._flags)

    def __len__(self) -> int:
        return len(self._flags)


def messages(store: Path) -> Files:
    return Files(store)


def files(store: Path) -> dict[Key, str]:
    found = Files(store)
    return {key: found.path(key) for key in found}


def _names_in(directory: str) -> list[str]:
    with suppress(FileNotFoundError, NotADirectoryError), os.scandir(directory) as entries:
        return [entry.name for entry in entries if entry.is_file()]
    return []


def split_name(name: str) -> tuple[str, str]:
    """The part that stays, and the rest, like :2,FS"""
    return cast(tuple[str, str], _NAME.findall(f"{name}\0")[0])
