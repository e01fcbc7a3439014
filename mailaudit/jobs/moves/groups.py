"""Moves to several folders as one batch, from a list that the user has had on the screen for a while."""

from collections.abc import Sequence
from dataclasses import dataclass

from mailaudit.domain import Envelope, Moved
from mailaudit.jobs.answers.lookup import checked_id
from mailaudit.jobs.moves.move import Wish, id_of, move, target_named
from mailaudit.jobs.sync.run import sync_from
from mailaudit.jobs.workspace import Workspace


@dataclass(frozen=True)
class Group:
    source: str | None
    target: str
    ids: Sequence[str]


def move_groups(work: Workspace, groups: Sequence[Group], *, create: bool, unseen: bool, settled: bool) -> list[Moved]:
    """What the list has got wrong since is refused message by message. Every folder is made before any mail moves."""
    with work.store() as store:
        if create:
            with work.mover() as mover, store.locked():
                sync_from(mover, work, mover=mover)
                for path in sorted({one.target for one in groups}):
                    target_named(mover, store, work, path, create=True, dry_run=False)
        bins, wishes, refused = {one.folder.path: one.id for one in store.folders.bins()}, [], []
        for group in groups:
            source, target = bins.get(group.source or "") or id_of(store, group.source), id_of(store, group.target)
            gone = group.target if not target else "" if source else group.source
            for id_ in map(checked_id, group.ids):
                numbers = store.messages.starting_with(id_)
                if len(numbers) == 1 and not gone:
                    wishes.append(Wish(numbers[0], source, target, unseen, settled, by_a_job=unseen or settled))
                    continue
                envelope = store.messages.envelopes(numbers)[0] if len(numbers) == 1 else Envelope(id_)
                problem = f"{gone} has been renamed or removed" if gone else "it is no longer there"
                refused.append(Moved(envelope, group.source or "", group.target, problem=problem))
    return (move(work, list(dict.fromkeys(wishes))) if wishes else []) + refused
