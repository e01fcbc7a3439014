"""Formats 3 to 5 kept small facts as untyped notes. They become the records of format 6.

The records are written as plain JSON, since their classes may change with later formats.
"""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

# By note: the record and the field that take its value as it is.
_FIELDS = {
    "takeouts": ("takeout folders", "by_file"),
    "last sync": ("last sync", "at"),
    "sync was whole": ("last sync", "was_whole"),
    "moves waiting": ("last sync", "moves_waiting"),
    "lull before the first sync": ("last sync", "lull"),
    "tidied": ("last sync", "tidied"),
    "folders noted": ("folder events", "recorded_until"),
    "folder made": ("folder events", "made_by_mailaudit"),
    "reading the archive for the first time": ("gmail archive", "is_in_first_reading"),
    "windows": ("windows", "by_folder"),
    "excluded folders": ("excluded folders", "folders"),
    "read differently": ("unfinished upgrade", "texts_changed"),
    "last audit": ("last audit", "at"),
    "obstacle": ("last audit", "obstacle"),
    "proposals": ("last audit", "proposals"),
    "twins": ("last audit", "twins"),
    "shifts of findings": ("shifts of findings", "by_message"),
    "doubted": ("doubted deliveries", "deliveries"),
    "running score": ("last score", "score"),
    "index fault": ("index fault", "message"),
    "auto file stopped": ("auto filing", "stopped"),
    "auto file judged from": ("auto filing", "judged_from"),
    "auto file told": ("auto filing", "told_batch"),
    "backlog sought": ("backlog", "sought"),
    "backlog": ("backlog", "news"),
    "backlog told": ("backlog", "told"),
    "advised": ("told in digests", "advice"),
    "last digest": ("told in digests", "last_news"),
    "organise offered": ("told in digests", "organise_offered"),
    "trouble reported": ("told in digests", "trouble"),
    "stop reported": ("told in digests", "stop"),
    "daemon started": ("daemon times", "started"),
    "last night": ("daemon times", "last_night"),
}


def _splits(sizes: dict[str, int]) -> dict[str, Any]:
    nested: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for pair, size in sizes.items():
        source, new = pair.split()
        nested[source][new] = size
    return {"sizes": nested}


# By note: the record that it becomes, and how.
_WHOLE: dict[str, tuple[str, Callable[[Any], dict[str, Any]]]] = {
    "digests": ("sent digests", dict),
    "roles by mail": ("roles by mail", lambda roles: {"is_read": True, "roles": roles}),
    "downloaded": ("downloaded", lambda pair: dict(zip(("since", "size"), pair, strict=True))),
    "auto file": ("waiting mail", lambda note: {"last_event": note["event"], "waiting": note["waiting"]}),
    "splits judged": ("judged splits", _splits),
    "served": (
        "served bridge",
        lambda note: {"port": note["port"], "embedding": json.dumps(note["embedding"], separators=(",", ":"))},
    ),
}


def convert_notes(connection: sqlite3.Connection) -> None:
    """A note that cannot be read is dropped, as a damaged record would be."""
    query = "SELECT id, id IN (SELECT account FROM folders) FROM accounts"
    for account, has_folders in connection.execute(query).fetchall():
        notes = _notes_of(connection, account)
        records: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        for name, value in notes.items():
            with suppress(ValueError, TypeError, LookupError, AttributeError):
                _convert(name, value, records)
        if has_folders:
            records["unfinished upgrade"] |= {
                "misread_files": "misread files are mended" not in notes,
                "unknown_exclusions": "last sync" in notes and "excluded folders" not in notes,
            }
        rows = [(account, name, json.dumps(record)) for name, record in records.items()]
        connection.executemany("INSERT INTO records VALUES (?, ?, ?)", rows)
    connection.execute("DROP TABLE notes")


def _notes_of(connection: sqlite3.Connection, account: int) -> dict[str, Any]:
    notes = {}
    for name, stored in connection.execute("SELECT name, CAST(json AS BLOB) FROM notes WHERE account = ?", (account,)):
        with suppress(ValueError):
            if (value := json.loads(stored)) is not None:
                notes[name] = value
    return notes


def _convert(name: str, value: Any, records: defaultdict[str, dict[str, Any]]) -> None:
    if name in _FIELDS:
        record, field = _FIELDS[name]
        records[record][field] = value
    elif name in _WHOLE:
        record, convert = _WHOLE[name]
        records[record] = convert(value)
    elif name.startswith("bin "):
        path = name.removeprefix("bin ")
        # A folder's own name may end in "holds" too, but its status begins with a string.
        if path.endswith(" holds") and all(isinstance(checksum, int) for checksum in value):
            records["trash keys"].setdefault("checksums", {})[path.removesuffix(" holds")] = value
        else:
            records["trash"].setdefault("statuses", {})[path] = value
    elif name.endswith(" problem"):
        records["problems"].setdefault("by_activity", {})[name.removesuffix(" problem")] = value
