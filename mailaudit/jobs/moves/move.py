"""Moves that the user asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from mailaudit.domain import Envelope, Folder, Moved
from mailaudit.errors import UsageError
from mailaudit.jobs.answers.lookup import folder_named
from mailaudit.jobs.sync.run import is_fetched, sync_from
from mailaudit.jobs.sync.transfer import Step, carry_out
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore
from mailaudit.store.mirror import StoredFolder

if TYPE_CHECKING:
    from mailaudit.sources.imap.mover import ImapMover


def move(
    work: Workspace,
    messages: Sequence[int],
    to: str | None,
    *,
    source: str | None = None,
    create: bool = False,
    dry_run: bool = False,
) -> list[Moved]:
    """Each message goes to the folder `to`, or else to the one that its finding suggests.

    source: the folder to take it from, if it is in several.
    """
    with work.mover() as mover, work.store() as store, store.locked():
        mover.require_safe_moves()
        wishes, paths = _wishes(store, messages, to), store.mirror.paths()
        involved = {paths[folder] for folder in store.mirror.folders_holding(messages)}
        targets = {to.strip("/ ").casefold()} if to else {paths[wish.target].casefold() for wish in wishes}
        sync_from(mover, work, involved | {path for path in paths.values() if path.casefold() in targets})
        named = _target(mover, store, work, to, create=create, dry_run=dry_run) if to else None
        successors, paths = store.mirror.successors(), store.mirror.paths()
        folders = {one.id: one for one in store.mirror.folders()}
        steps, skipped = [], []
        for wish in wishes:
            places = store.mirror.places(wish.message)
            held_in = {folder for folder, _ in places}
            origin = folder_named(store, source).id if source else wish.source and successors[wish.source]
            sources, target = {origin} if origin else held_in, named or folder_named(store, paths[wish.target])
            if problem := _obstacle(sources, held_in, target.id):
                where = ", ".join(sorted(paths[at] for at in sources))
                skipped.append(Moved(wish.envelope, where, target.folder.path, problem=problem))
                continue
            steps += [
                Step(wish.envelope, folders[at], int(uid), target, target.id in held_in)
                for at, uid in places
                if at in sources
            ]
        return perform(mover, store, work, steps, dry_run) + skipped


@dataclass(frozen=True)
class _Wish:
    """By folder id, since the sync before the move may find a folder renamed. 0 where the message is no finding."""

    message: int
    envelope: Envelope
    source: int
    target: int


def _wishes(store: AccountStore, messages: Sequence[int], to: str | None) -> list[_Wish]:
    reported, wishes = {one.message: one.folder for one in store.findings.open()}, []
    for message, envelope in zip(messages, store.messages.envelopes(messages), strict=True):
        suggested = store.findings.suggestion_for(message) if message in reported else None
        if not (to or suggested):
            raise UsageError(f"No folder is suggested for {envelope.id}. Name one with --to.")
        wishes.append(_Wish(message, envelope, reported.get(message, 0), suggested or 0))
    return wishes


def _obstacle(sources: set[int], held_in: set[int], target: int) -> str:
    if not sources or not sources <= held_in:
        return "it is no longer there"
    if sources == {target}:
        return "it is already there"
    return "it is in several folders; say which with --from" if len(sources) > 1 else ""


def _target(
    mover: "ImapMover", store: AccountStore, work: Workspace, path: str, *, create: bool, dry_run: bool
) -> StoredFolder:
    try:
        return folder_named(store, path)
    except UsageError:
        if not create:
            raise
    new = Folder(b"", path.strip("/ "))
    if not is_fetched(new, work.account):
        raise UsageError(f"mailaudit does not follow {path!r}, so it could not undo a move there. Choose another name.")
    if dry_run:
        return StoredFolder(0, new, 0, "")
    mover.create(new.path)
    sync_from(mover, work, {new.path})
    return folder_named(store, new.path)


def perform(mover: "ImapMover", store: AccountStore, work: Workspace, steps: list[Step], dry_run: bool) -> list[Moved]:
    planned = [Moved(step.envelope, step.source.folder.path, step.target.folder.path) for step in steps]
    if dry_run or not steps:
        return planned
    batch = store.journal.next_batch()
    refused = carry_out(mover, store, steps, batch)
    sync_from(mover, work, {path for one in planned for path in (one.source, one.target)})
    return [
        replace(one, problem=refused[step]) if step in refused else replace(one, batch=batch)
        for one, step in zip(planned, steps, strict=True)
    ]
