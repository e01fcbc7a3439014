"""Moving messages on a server so that a crash at any point loses and duplicates nothing."""

import logging
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mailaudit.domain import Envelope, Keep
from mailaudit.errors import FolderError
from mailaudit.store.account import AccountStore
from mailaudit.store.journal import Entry, State
from mailaudit.store.mirror import StoredFolder

if TYPE_CHECKING:
    from mailaudit.sources.imap.mover import ImapMover

log = logging.getLogger(__name__)

AT_ONCE = 200


@dataclass(frozen=True)
class Step:
    envelope: Envelope
    source: StoredFolder
    uid: int
    target: StoredFolder
    was_in_target: bool = False
    copy_only: bool = False
    undoes: int | None = None


def carry_out(mover: "ImapMover", store: AccountStore, steps: list[Step], batch: int) -> dict[Step, str]:
    """Returns why each step that was not made was not. The caller holds the lock."""
    alike = defaultdict(list)
    for step in steps:
        alike[step.source.id, step.target.id, step.copy_only].append(step)
    refused: dict[Step, str] = {}
    for group in alike.values():
        for start in range(0, len(group), AT_ONCE):
            refused |= _transfer(mover, store, group[start : start + AT_ONCE], batch)
    return refused


def _transfer(mover: "ImapMover", store: AccountStore, steps: list[Step], batch: int) -> dict[Step, str]:
    source, target, copy_only = steps[0].source, steps[0].target, steps[0].copy_only
    try:
        horizon = mover.horizon(target.folder)
        if mover.open_for_moving(source.folder) != source.uidvalidity:
            raise FolderError("the server has just renumbered its folder; try again")
        present = mover.fingerprints(source.folder, source.uidvalidity, [step.uid for step in steps])
        marked = mover.marked_deleted([step.uid for step in steps])
    except FolderError as error:
        return dict.fromkeys(steps, str(error))
    refused = {
        step: "it is no longer there"
        for step in steps
        if present.get(step.uid) != step.envelope.fingerprint or step.uid in marked
    }
    if not (ready := [step for step in steps if step not in refused]):
        return refused
    entries = store.journal.begin([_entry(step, batch, horizon) for step in ready])
    try:
        mover.move([step.uid for step in ready], target.folder, copy_only=copy_only)
    except FolderError as error:
        # A refused MOVE may be partly done (RFC 6851).
        made = _reconcile(mover, store, entries)
        return refused | {step: str(error) for step, entry in zip(ready, entries, strict=True) if entry not in made}
    _finish(store, entries)
    return refused


def _entry(step: Step, batch: int, horizon: tuple[int, int]) -> Entry:
    return Entry(
        id=None,
        batch=batch,
        at=time.time(),
        fingerprint=step.envelope.fingerprint,
        source=step.source.id,
        uidvalidity=step.source.uidvalidity,
        uid=step.uid,
        target=step.target.id,
        target_uidvalidity=horizon[0],
        target_uidnext=horizon[1],
        was_in_target=step.was_in_target,
        copy_only=step.copy_only,
        undoes=step.undoes,
        state=State.BEGUN,
    )


def _finish(store: AccountStore, entries: list[Entry]) -> None:
    with store.transaction():
        for entry in entries:
            store.journal.end(entry, State.DONE)
            if entry.undoes and (message := store.messages.number_of(entry.fingerprint)):
                # Undoing takes back the answer that the move was.
                store.answers.withdraw(entry.source, Keep.MESSAGE, entry.fingerprint)
                store.findings.answer(message, entry.target, None, entry.at)


def finish_interrupted(mover: "ImapMover", store: AccountStore) -> None:
    alike = defaultdict(list)
    for entry in store.journal.unfinished():
        alike[entry.batch, entry.source, entry.target, entry.target_uidnext].append(entry)
    for entries in alike.values():
        made = _reconcile(mover, store, entries)
        log.warning(
            "A move was interrupted: %d of its messages are now moved, and %d are where they were.",
            len(made),
            len(entries) - len(made),
        )


def _reconcile(mover: "ImapMover", store: AccountStore, entries: list[Entry]) -> list[Entry]:
    """Those that reached the target are completed, and returned; the others are given up."""
    first, listed = entries[0], {folder.name for folder in mover.folders()}
    folders = {stored.id: stored.folder for stored in store.mirror.folders() if stored.folder.name in listed}
    arrived: Counter[str] = Counter()
    listing = mover.listing(folders[first.target], "") if first.target in folders else None
    # In a renumbered target there is no telling a new copy from an old one, so the original stays.
    if listing and listing.uidvalidity == first.target_uidvalidity:
        new = [uid for uid in listing.keys if int(uid) >= first.target_uidnext]
        arrived.update(mover.fingerprints(folders[first.target], listing.uidvalidity, new).values())
    made = []
    for entry in entries:
        if arrived[entry.fingerprint] > 0:
            arrived[entry.fingerprint] -= 1
            made.append(entry)
    source = folders.get(first.source)
    if made and not first.copy_only and source and mover.open_for_moving(source) == first.uidvalidity:
        left = mover.fingerprints(source, first.uidvalidity, [entry.uid for entry in made])
        try:
            mover.remove_originals([entry.uid for entry in made if left.get(entry.uid) == entry.fingerprint])
        except FolderError as error:
            log.warning("Copied, but the originals in %s remain: %s", source.path, error)
    with store.transaction():
        _finish(store, made)
        for entry in set(entries) - set(made):
            store.journal.end(entry, State.FAILED)
    return made
