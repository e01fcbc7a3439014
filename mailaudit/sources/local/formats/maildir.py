"""Maildir: a message's flags are at the end of its file's name."""

import os
import re
from functools import partial
from pathlib import Path

from mailaudit.domain import Key
from mailaudit.sources.local.formats import eml
from mailaudit.sources.local.formats.base import Reader

PARTS = ("cur", "new", "tmp")
_FLAGS = re.compile(r"[:!;]2,(\w*)$")


def is_one(path: Path) -> bool:
    return (path / "cur").is_dir() or ((path / "new").is_dir() and (path / "tmp").is_dir())


def watched(store: Path) -> list[Path]:
    # new before cur: a message that a client moves meanwhile is then seen twice, not never.
    return [store / part for part in ("new", "cur") if (store / part).is_dir()]


def messages(store: Path) -> dict[Key, Reader]:
    return {key: reader(path) for key, path in files(store).items()}


def reader(path: str) -> Reader:
    return partial(eml.read, path)


def files(store: Path) -> dict[Key, str]:
    entries = [
        entry for part in watched(store) for entry in os.scandir(part) if entry.is_file() and entry.name[0] != "."
    ]
    found: dict[Key, str] = {}
    for entry in sorted(entries, key=lambda entry: entry.name):
        unique, info = split_name(entry.name)
        if "T" not in info:
            found[os.fsencode(unique)] = entry.path
    return found


def split_name(name: str) -> tuple[str, str]:
    """The part that stays, and the rest, like :2,FS"""
    flags = _FLAGS.search(name)
    return (name[: flags.start()], flags[0]) if flags else (name, "")
