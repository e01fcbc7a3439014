"""Folders of which the server shows only the newest mail. What slides out of that window has not been deleted."""

import logging

from mailaudit.folders.folder import FolderStatus, Key, Listing
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder

log = logging.getLogger(__name__)

_NOTE = "windows"
ROUND = 500


def slid_out(
    store: AccountStore, stored: StoredFolder, status: FolderStatus, listing: Listing, known: set[Key]
) -> set[Key]:
    """Of the known keys. A full window never shrinks, since older mail takes the place of what leaves it."""
    windows, shown = store.notes.get(_NOTE) or {}, len(listing.keys)
    size_before, was_told = windows.pop(str(stored.id), (0, False))
    hidden: set[Key] = set()
    if listing.hidden_below:
        is_plain = status.messages % ROUND == 0 or status.messages > shown
        if is_plain or status.messages >= size_before:
            hidden = {key for key in known if int(key) < listing.hidden_below}
        windows[str(stored.id)] = [status.messages, shown if is_plain or hidden else 0]
        if (is_plain or hidden) and not was_told:
            log.warning("In %s, %s. Older mail that was never seen is not audited.", stored.folder.path, _limit(shown))
    store.notes.put(_NOTE, windows or None)
    return hidden


def limits(store: AccountStore) -> dict[int, str]:
    """In words, by folder."""
    return {int(id_): _limit(shown) for id_, (_, shown) in (store.notes.get(_NOTE) or {}).items() if shown}


def _limit(shown: int) -> str:
    return f"the server seems to show only the newest {shown:,} messages"
