"""Messages of which a move has left more copies than there were. mailaudit deletes none, so the owner is told."""

import logging
from collections.abc import Iterable

from mailaudit.store.account import AccountStore
from mailaudit.store.transfers import Transfer
from mailaudit.sync.records import Double, Doubles

log = logging.getLogger(__name__)

TOLD_SECONDS = 7 * 86400
MOST_NAMED = 5


def note_doubles(store: AccountStore, transfers: Iterable[Transfer], now: float) -> None:
    """transfers: those that have been checked against the mailbox, whatever came of them."""
    known = doubles(store, now)
    suspects = {
        transfer.event.fingerprint: Double(transfer.event.fingerprint, transfer.event.detail.get("copies", 1), now)
        for transfer in transfers
        if not transfer.copy_only
    }
    for double in known:
        suspects.pop(double.fingerprint, None)
    if new := [double for double in suspects.values() if _stands(store, double)]:
        store.records.put(Doubles(known + new))
        log.warning("%s", describe_doubles(store, new))


def doubles(store: AccountStore, now: float) -> list[Double]:
    """Those of the last week, unless the owner has removed the extra copy."""
    noted = store.records.get(Doubles).found
    return [double for double in noted if now - double.at < TOLD_SECONDS and _stands(store, double)]


def describe_doubles(store: AccountStore, found: list[Double]) -> str:
    paths, named = store.folders.paths(), []
    for double in found[:MOST_NAMED]:
        folders = " and ".join(sorted({paths[folder] for folder in _folders_of(store, double)}))
        named.append(f"{store.messages.named(double.fingerprint).id} in {folders}")
    more = f", and {len(found) - MOST_NAMED:,} more" * (len(found) > MOST_NAMED)
    return (
        f"After a move, mail seems to be there twice: {', '.join(named)}{more}. Both copies stay, since they may "
        "differ. Compare them in your mail client, and delete one if you wish."
    )


def _stands(store: AccountStore, double: Double) -> bool:
    return len(_folders_of(store, double)) > double.copies_before


def _folders_of(store: AccountStore, double: Double) -> list[int]:
    """Once for each copy."""
    return [folder for folder, _ in store.mirror.places(store.messages.number_of(double.fingerprint) or 0)]
