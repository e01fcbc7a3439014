"""Whether a reply may be older than its message's last move.

A state that is restored from a backup reads old replies as new. Every move gives a message a new key, so the mailbox
tells of those that the state has forgotten.
"""

import hashlib

from mailaudit.digest.records import Task
from mailaudit.digest.replies.sent_digests import SentDigests
from mailaudit.store.account import AccountStore


def place_mark(store: AccountStore, fingerprint: str, folder: int) -> str:
    """Changes with the keys under which the folder holds the message."""
    keys = store.mirror.keys_of(store.messages.number_of(fingerprint) or 0, folder)
    place = (fingerprint, store.folders.ever()[folder].uidvalidity, keys)
    return hashlib.sha256(ascii(place).encode()).hexdigest()[:12]


def has_moved_unseen(digests: SentDigests, task: Task, fingerprint: str, folder: int) -> bool:
    """If so, that is noted, and a reply that is written from now on counts. The caller saves the ledger."""
    store, now_is = digests.store, digests.store.folders.successors()
    folder, edition = now_is[folder], digests.edition([task.edition])
    keys = store.mirror.keys_of(store.messages.number_of(fingerprint) or 0, folder)
    if not (keys and edition and task.written is not None):
        return False
    mark, seen = place_mark(store, fingerprint, folder), task.item.places.get(fingerprint) if task.item else None
    if mark == seen or (seen is None and task.item and now_is[task.item.folder] == folder):
        return False
    for last in store.events.moves_of(fingerprint)[-1:]:
        if now_is[last.target or 0] == folder and (
            last.detail["key"] in map(ascii, keys) if "key" in last.detail else edition.at < last.at < task.written
        ):
            return False
    return task.written < edition.noticed.setdefault(mark, store.now())
