"""Carrying out part of a plan to sort a folder."""

from collections.abc import Sequence

from mailaudit.domain import Moved, Sorting
from mailaudit.jobs.answers.lookup import folder_named
from mailaudit.jobs.moves.move import Wish, move
from mailaudit.jobs.moves.unfinished import was_cut_off
from mailaudit.jobs.workspace import Workspace


def apply_sort(work: Workspace, folder: str, chosen: Sequence[Sorting], order: str = "") -> list[Moved]:
    """One batch. What has left the folder since the plan stays where it is. order: as for `move`."""
    with work.store() as store:
        source, ids = folder_named(store, folder).id, {one.folder.path: one.id for one in store.folders.present()}
        wishes, refused = [], []
        for one in chosen:
            number, target = store.messages.number_of(one.envelope.fingerprint), ids.get(one.suggested or "")
            if number and target:
                wishes.append(Wish(number, source, target, unseen=True, by_a_job=True))
            else:
                why = f"{one.suggested} has been renamed or removed; sort again" if number else "it is no longer there"
                refused.append(Moved(one.envelope, folder, one.suggested or "", problem=why))
    return (move(work, wishes, order=order) if wishes or was_cut_off(work, order) else []) + refused
