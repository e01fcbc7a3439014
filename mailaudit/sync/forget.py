"""Forgetting excluded mail everywhere in the state. What is left undone is noted, and the next sync goes on."""

from collections.abc import Collection

from mailaudit.store.account import AccountStore
from mailaudit.sync.records import Forgetting


def forget(store: AccountStore, folders: Collection[int], since: float | None = None) -> None:
    """The caller holds a transaction, and calls `remove_traces` after it.

    folders: all that are excluded and were once followed. since: mail that has vanished since then goes too.
    """
    gone = store.mirror.gone(folders, since)
    forgetting = store.records.get(Forgetting)
    if gone or set(folders) - set(forgetting.folders):
        store.traces.forget(gone, folders)
        store.records.edit_all(lambda record: record.forget(store.messages))
        store.messages.outdate_caches()
        forgetting.left = "files"
    store.records.put(Forgetting(sorted(folders), forgetting.left))


def remove_traces(store: AccountStore) -> str:
    """Returns why some are left, if so."""
    forgetting = store.records.get(Forgetting)
    if forgetting.left == "files":
        if obstacle := store.remove_copies():
            return obstacle
        store.traces.rewrite()
        store.records.put(Forgetting(forgetting.folders, "log"))
    if forgetting.left:
        if obstacle := store.traces.empty_the_log():
            return obstacle
        store.records.put(Forgetting(forgetting.folders))
    return ""
