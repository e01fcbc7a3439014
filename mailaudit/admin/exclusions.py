"""Choosing the folders to leave out."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Annotated

from mailaudit.config import Account, caseless, covers
from mailaudit.folders.claims import claim_in
from mailaudit.views.row import Row, described


@dataclass(frozen=True)
class FolderChoice(Row):
    folder: str
    excluded: Annotated[bool, described("By its own name. The folders below it are then left out too")]
    pattern: Annotated[str | None, described("An entry of `exclude` with * or ?, which covers it")]


def folder_choices(paths: Iterable[str], account: Account) -> list[FolderChoice]:
    """With the levels that only hold other folders."""
    levels = [path.split("/") for path in paths if not claim_in(path)]
    whole = {"/".join(path[:depth]) for path in levels for depth in range(1, len(path) + 1)}
    named, own = {_spelling(entry) for entry in account.exclude}, {_spelling(_entry_for(path)) for path in whole}
    patterns = [entry for entry in account.exclude if _spelling(entry) not in own]
    return [
        FolderChoice(
            path, _spelling(_entry_for(path)) in named, next((entry for entry in patterns if covers(entry, path)), None)
        )
        for path in sorted(whole, key=lambda path: (path.upper() != "INBOX", caseless(path).split("/")))
    ]


def changed_exclusions(account: Account, exclude: Collection[str], include: Collection[str]) -> list[str]:
    """The setting `exclude` with these folders left out, and those no longer."""
    dropped = {_spelling(_entry_for(path)) for path in include}
    entries = [*(entry for entry in account.exclude if _spelling(entry) not in dropped), *map(_entry_for, exclude)]
    return list({_spelling(entry): entry for entry in reversed(entries)}.values())[::-1]


def _entry_for(path: str) -> str:
    """Spaces around a setting do not count, but they do in a folder's name."""
    return re.sub(r"^\s|\s$", "?", path)


def _spelling(entry: str) -> str:
    return caseless(entry.strip("/"))
