"""Which folder stands for one that has vanished, judged by where its mail has newly turned up.

Copies that lay elsewhere before say nothing. A successor lasts only until the folder itself is back.
"""

from collections import Counter, defaultdict
from dataclasses import replace

from mailaudit.findings.implied import call_off_answers
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor, Change
from mailaudit.sync.transfers import places_under_way

# A new folder that took this much of what turned up is the old one under another name.
RENAME_SHARE = 0.9


def find_successors(store: AccountStore) -> dict[int, int]:
    """Returns those that are renames. The mail of the others has been moved."""
    folders = store.folders.ever()
    renames: dict[int, int] = {}
    if not any(folder.lost for folder in folders.values()):
        return renames
    departures, arrivals = store.mirror.location_changes()
    arrived_in, under_way = defaultdict(list), places_under_way(store)
    for change in arrivals:
        if folders[change.folder].present and change.event is None and (change.message, change.folder) not in under_way:
            arrived_in[change.message].append(change.folder)
    takers: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for change in departures:
        if folders[change.folder].lost and change.at >= folders[change.folder].vanished:
            takers[change.folder].update(arrived_in[change.message])
    for id_, took in takers.items():
        if not took:
            continue
        gone = folders[id_]
        # Of folders that took equally much, the one of its name, or else the newest.
        heir = folders[
            max(took, key=lambda taker: (took[taker], folders[taker].folder.name == gone.folder.name, taker))
        ]
        is_new = heir.born >= gone.vanished and 2 * took[heir.id] > store.mirror.size_of(heir.id)
        if is_new or 2 * took.total() > gone.lost:
            store.folders.succeed(gone.id, heir.id, by_its_mail=True)
            store.findings.follow(gone.id, heir.id)
            if is_new and took[heir.id] >= RENAME_SHARE * took.total():
                renames[gone.id] = heir.id
    return renames


def revise_for_returned_folders(store: AccountStore) -> None:
    """A folder that is back was only hidden. It was not removed or renamed, and what it still holds was copied."""
    for back in (folder for folder in store.folders.present() if folder.vanished):
        if heirs := store.events.drop_the_end_of(back.id, back.folder.path, back.vanished):
            for change in store.mirror.location_changes()[1]:
                if change.folder == back.id and heirs & store.mirror.folders_holding([change.message]):
                    store.mirror.account_for(change.message, None, back.id)
        presumed = [
            (move, message)
            for move in store.events.moves_from(back.id)
            if move.actor == Actor.OWNER
            and move.at >= back.vanished
            and (message := store.messages.number_of(move.fingerprint))
            and {back.id, move.target} <= store.mirror.folders_holding([message])
        ]
        for move, message in presumed:
            store.events.drop(move.id)
            store.events.add(replace(move, kind=Change.COPIED, source=None))
            store.mirror.account_for(message, None, back.id)
        call_off_answers(store, [move for move, _ in presumed])
        store.folders.is_back(back.id)
