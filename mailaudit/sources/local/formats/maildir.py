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
    entries = [
        entry for part in watched(store) for entry in os.scandir(part) if entry.is_file() and entry.name[0] != "."
    ]
    found: dict[Key, Reader] = {}
    for entry in sorted(entries, key=lambda entry: entry.name):
        flags = _FLAGS.search(entry.name)
        if not (flags and "T" in flags[1]):
            found[os.fsencode(entry.name[: flags.start()] if flags else entry.name)] = partial(eml.read, entry.path)
    return found
