"""Drags that no sync saw happen."""

import numpy as np

from mailaudit.audit.caches import dismissed_gaps
from mailaudit.config import Account
from mailaudit.learning.load import FiledMail
from mailaudit.mishaps.context import MishapContext
from mailaudit.mishaps.mishap import HERE, HOME, Cause
from mailaudit.mishaps.signs.buried import buried_runs
from mailaudit.store.account import AccountStore


def notice_old_drags(store: AccountStore, account: Account, filing: FiledMail) -> bool:
    """Returns whether there are any, and so whether the model has learnt from an accident."""
    placements, found = filing.placements, False
    numbers = placements.numbers[placements.messages]
    witnessed = np.isin(numbers, store.mishaps.witnessed())
    with dismissed_gaps(store, filing) as dismissed:
        runs = buried_runs(filing.corpus, ~(placements.kept | placements.shared | witnessed), dismissed)
    ids = {folder.path: folder.id for folder in placements.folders.values()}
    with store.transaction():
        context = MishapContext(store, account, store.now())
        for run in runs:
            folder = int(np.bincount(placements.folder_ids[run.placements]).argmax())
            homes = {
                int(numbers[at]): ids[filing.corpus.folder_of(filing.corpus.rows[at], run.home)]
                for at in run.placements
                if placements.folder_ids[at] == folder
            }
            home = next(iter(homes.values()))
            # What stays behind after a split, or comes later, was not dragged there.
            is_split_off = any(
                event.source == folder and event.detail.get("settled") for event in store.events.moves_into(home)
            )
            if not is_split_off and context.unexcused(list(homes), folder, home):
                facts = [
                    f"{HOME} has no mail of that time, and these are more like its mail than like the rest of {HERE}."
                ]
                context.report(Cause.DRAG, folder, homes, None, facts, run.chance)
                found = True
    return found
