"""Finding the messages and folders that the user names."""

import difflib
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

from mailaudit.config import caseless
from mailaudit.errors import UsageError
from mailaudit.folders.names import system_use, without_root
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder


def checked_id(id_: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{4,32}", wanted := id_.strip().lower()):
        raise UsageError(f"{id_!r} is no message id. Ids look like 3fa9c1d07b42, and `mailaudit audit` lists them.")
    return wanted


def folder_named(store: AccountStore, path: str) -> StoredFolder:
    folders = {stored.folder.path: stored for stored in store.folders.present()}
    wanted = caseless(path.strip("/ "))
    matches = (
        [path] * (path in folders)
        or [name for name in folders if unicodedata.normalize("NFC", name) == unicodedata.normalize("NFC", path)]
        or [name for name in folders if caseless(name) == wanted]
        or [name for name in folders if caseless(without_root(name)) == wanted]
    )
    if len(matches) != 1:
        close = matches or difflib.get_close_matches(path, folders, 1)
        remedy = f"Did you mean {close[0]!r}?" if close else "`mailaudit folders` lists them."
        raise UsageError(f"mailaudit follows no folder {path!r}. {remedy}")
    return folders[matches[0]]


def lying_in(store: AccountStore, path: str, message_ids: Sequence[str], ids: Sequence[str]) -> list[int]:
    """The messages of that folder which one of these names beyond doubt."""
    folder = folder_named(store, path).id
    named = [*map(store.messages.with_message_id, filter(None, message_ids))]
    named += map(store.messages.starting_with, map(checked_id, ids))
    there = ([number for number in numbers if store.mirror.keys_of(number, folder)] for numbers in named)
    return list(dict.fromkeys(numbers[0] for numbers in there if len(numbers) == 1))


def origin_of(store: AccountStore, message: int, target: int | None) -> int | None:
    """The folder to take a message from, where the user names none. Of several, it can only be the inbox."""
    holders = store.mirror.folders_holding([message])
    if len(holders) > 1:
        holders = {
            id_
            for id_ in holders - {target}
            if len(holders - {target}) == 1 or system_use(store.folders.get(id_)) == "inbox"
        }
    return holders.pop() if len(holders) == 1 else None


def id_of(store: AccountStore, path: str | None) -> int | None:
    with suppress(UsageError):
        return folder_named(store, path).id if path else None
    return None
