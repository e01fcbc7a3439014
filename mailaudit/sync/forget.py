"""Forgetting excluded mail everywhere in the state. What is left undone is noted, and the next sync goes on."""

from collections.abc import Collection
from typing import Any

from mailaudit.store.account import AccountStore

_FOLDERS, _LEFT = "folders forgotten", "left to forget"
_FORGOTTEN = "mail that has been excluded since"


def forget(store: AccountStore, folders: Collection[int], since: float | None = None) -> None:
    """The caller holds a transaction, and calls `remove_traces` after it.

    folders: all that are excluded and were once followed. since: mail that has vanished since then goes too.
    """
    gone = store.mirror.gone(folders, since)
    if gone or set(folders) - set(store.notes.get(_FOLDERS, ())):
        store.traces.forget(gone, folders)
        _clean_notes(store)
        store.messages.outdate_caches()
        store.notes.put(_LEFT, "files")
    store.notes.put(_FOLDERS, sorted(folders) or None)


def remove_traces(store: AccountStore) -> str:
    """Returns why some are left, if so."""
    if store.notes.get(_LEFT) == "files":
        store.traces.remove_copies()
        store.traces.rewrite()
        store.notes.put(_LEFT, "log")
    if store.notes.get(_LEFT):
        if obstacle := store.traces.empty_the_log():
            return obstacle
        store.notes.put(_LEFT, None)
    return ""


def _clean_notes(store: AccountStore) -> None:
    """These are all the notes that quote mail."""
    notes = store.notes

    def are_stored(fingerprints: Collection[str]) -> bool:
        return all(map(store.messages.number_of, fingerprints))

    if proposals := notes.get("proposals"):
        notes.put("proposals", [proposal for proposal in proposals if are_stored(proposal[2])])
    if doubted := notes.get("doubted"):
        notes.put("doubted", [delivery for delivery in doubted if store.messages.envelopes(delivery[:1])])
    if digests := notes.get("digests"):
        items: list[dict[str, Any]] = [item for edition in digests["editions"] for item in edition["items"]]
        items += [task["item"] for task in digests["tasks"] if task["item"]]
        for item in (item for item in items if not are_stored(item["targets"])):
            for task in digests["tasks"]:
                task["said"] = task["said"].replace(item["title"], _FORGOTTEN)
            item["title"] = _FORGOTTEN
        notes.put("digests", digests)
