"""Folders of which the server shows only the newest mail. What slides out of that window has not been deleted."""

import logging

from mailaudit.folders.folder import FolderStatus, Key, Listing
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder
from mailaudit.sync.records import Window, Windows

log = logging.getLogger(__name__)

ROUND = 500


def slid_out(
    store: AccountStore, stored: StoredFolder, status: FolderStatus, listing: Listing, known: set[Key]
) -> set[Key]:
    """Of the known keys. A full window never shrinks, since older mail takes the place of what leaves it."""
    windows, shown = store.records.get(Windows).by_folder, len(listing.keys)
    size_before, was_told = windows.pop(stored.id, Window(0, 0))
    hidden: set[Key] = set()
    if listing.hidden_below:
        is_plain = status.messages % ROUND == 0 or status.messages > shown
        if is_plain or status.messages >= size_before:
            hidden = {key for key in known if int(key) < listing.hidden_below}
        windows[stored.id] = Window(status.messages, shown if is_plain or hidden else 0)
        if (is_plain or hidden) and not was_told:
            log.warning("In %s, %s. Older mail that was never seen is not audited.", stored.folder.path, _limit(shown))
    store.records.put(Windows(windows))
    return hidden


def limits(store: AccountStore) -> dict[int, str]:
    """In words, by folder."""
    windows = store.records.get(Windows).by_folder
    return {folder: _limit(window.shown) for folder, window in windows.items() if window.shown}


def _limit(shown: int) -> str:
    return f"the server seems to show only the newest {shown:,} messages"
