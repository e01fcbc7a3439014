"""Carrying out an outline, or a merge: each as one batch."""

from mailaudit.domain import Moved
from mailaudit.errors import UsageError
from mailaudit.jobs.answers.lookup import folder_named
from mailaudit.jobs.moves.move import Wish, move, target_named
from mailaudit.jobs.moves.unfinished import order_of
from mailaudit.jobs.organise.kept import discard, with_id
from mailaudit.jobs.sync.run import sync_from
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore


def apply_outline(work: Workspace, plan: str) -> list[Moved]:
    """Every folder is made before any mail moves. If some of it fails, the outline is kept for another try."""
    with work.store() as store, store.locked():
        with work.mover() as mover:
            sync_from(mover, work, mover=mover)
            outline = with_id(store, plan)
            proposals = [one for one in outline.proposals if one.ticked]
            for path in sorted((one.name for one in proposals if not one.exists), key=_order_of_making):
                # Some servers make a folder's parent along with it.
                target_named(mover, store, work, path, create=True, dry_run=False)
        ids, targets = _ids(store), {one.number: folder_named(store, one.name).id for one in proposals}
        wishes = [
            Wish(number, ids[member.folder], targets[one.number], settled=True, by_a_job=True)
            for one in proposals
            for member in one.ticked
            if (number := store.messages.number_of(member.envelope.fingerprint)) and member.folder in ids
        ]
    moves = move(work, wishes, order=order_of(plan))
    if not any(one.problem for one in moves):
        with work.store() as store:
            discard(store, outline)
    return moves


def merge_folders(work: Workspace, source: str, target: str, *, dry_run: bool = False) -> list[Moved]:
    """All mail of source goes to target. The folder itself stays, and so do those below it."""
    with work.mover() as mover, work.store() as store:
        sync_from(mover, work, mover=mover)
        emptied, filled = folder_named(store, source), folder_named(store, target)
        if emptied.id == filled.id:
            raise UsageError(f"Both name {filled.folder.path}. Name the folder to empty, and then the one to fill.")
        wishes = [
            Wish(number, emptied.id, filled.id, settled=True) for number in store.mirror.newest_in(emptied.id, -1)
        ]
    return move(work, wishes[::-1], dry_run=dry_run, order=order_of("merge", emptied.id, filled.id))


def _ids(store: AccountStore) -> dict[str, int]:
    return {one.folder.path: one.id for one in store.folders.present()}


def _order_of_making(path: str) -> tuple[bool, str]:
    """A dot is what servers most often refuse, and a refusal should leave no other folders behind."""
    return "." not in path, path
