"""Maildir: a message's flags are at the end of its file's name."""

import os
import re
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path

from mailaudit.domain import Key
from mailaudit.sources.local.formats import eml
from mailaudit.sources.local.formats.base import Reader

PARTS = ("cur", "new", "tmp")
_FLAGS = re.compile(r"[:!;]2,(\w*)$")


def is_one(path: Path) -> bool:
    return has_its_parts({part for part in PARTS if (path / part).is_dir()})


def has_its_parts(directories: set[str]) -> bool:
    return "cur" in directories or {"new", "tmp"} <= directories


def watched(store: Path) -> list[str]:
    # new before cur: a message that a client moves meanwhile is then seen twice, not never.
    return [f"{store}/new", f"{store}/cur"]


def messages(store: Path) -> dict[Key, Reader]:
    return {key: partial(eml.read, path) for key, path in files(store).items()}


def files(store: Path) -> dict[Key, str]:
    paths: dict[str, str] = {}
    for part in watched(store):
        with suppress(FileNotFoundError, NotADirectoryError), os.scandir(part) as entries:
            paths |= {entry.name: entry.path for entry in entries if entry.is_file()}
    return {key: paths[name] for name in sorted(paths) if (key := _key(name))}


@lru_cache(maxsize=1 << 15)
def _key(name: str) -> bytes:
    """Empty for a hidden file, and for mail that is marked as deleted."""
    unique, info = split_name(name)
    return b"" if name[0] == "." or "T" in info else os.fsencode(unique)


def split_name(name: str) -> tuple[str, str]:
    """The part that stays, and the rest, like :2,FS"""
    flags = _FLAGS.search(name)
    return (name[: flags.start()], flags[0]) if flags else (name, "")
