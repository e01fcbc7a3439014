"""Entries of `exclude` and `roles` that match no folder."""

import difflib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mailaudit.config import Account, covers
from mailaudit.folders.names import folded


@dataclass(frozen=True)
class IdlePattern:
    key: str
    place: int  # from 1
    pattern: str
    meant: str | None


def idle_patterns(account: Account, listed: Sequence[str] | None, renamed: Iterable[str] = ()) -> list[IdlePattern]:
    """listed: None if that is not known yet. renamed: the former paths of folders that are still kept out."""
    if listed is None:
        return []
    paths = [*listed, *renamed]
    return [
        IdlePattern(key, place, pattern, _meant(pattern, listed))
        for key, patterns in (("exclude", account.exclude), ("roles", account.roles))
        for place, pattern in enumerate(patterns, 1)
        if not any(covers(pattern, path) for path in paths)
    ]


def _meant(pattern: str, listed: Sequence[str]) -> str | None:
    """Often the upper levels are left out, or the server's own prefix and separator are written."""
    wanted, whole, endings = folded(pattern).removeprefix("inbox "), {}, {}
    for path in sorted(listed, reverse=True):
        levels = path.split("/")
        for depth in range(len(levels), 0, -1):
            upper = "/".join(levels[:depth])
            whole[folded(upper)] = endings[folded(levels[depth - 1])] = upper
    names = endings | whole
    close = [wanted] if wanted in names else difflib.get_close_matches(wanted, names, 1, 0.7)
    return names[close[0]] if close else None
