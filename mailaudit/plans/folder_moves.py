"""Taking back a folder that was renamed, or dragged elsewhere or into the trash. No mail is copied for that."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from mailaudit.accounts.workspace import Workspace
from mailaudit.config import caseless
from mailaudit.errors import FolderError, UsageError
from mailaudit.folders.folder import Folder
from mailaudit.plans.history import mail_of_folder
from mailaudit.plans.moved import Moved
from mailaudit.sources.base import Mover
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor, Change, Event, State
from mailaudit.sync.run import sync_from
from mailaudit.views.plain import one_line

log = logging.getLogger(__name__)

_ABOUT_FOLDERS = (Change.FOLDER_MADE, Change.FOLDER_RENAMED, Change.FOLDER_REMOVED)


def obstacle_to(store: AccountStore, listed: Sequence[Folder], event: Event) -> str:
    """Why the folder cannot get its old path again."""
    was, path = event.detail["was"], event.detail["path"]
    now, paths = store.folders.ever()[store.folders.successors()[event.target or 0]], {item.path for item in listed}
    if path not in paths or (event.kind == Change.FOLDER_RENAMED and (now.folder.path, now.present) != (path, True)):
        if now.present and now.folder.path == was:
            return f"{was} is back already"
        return f"{path} is {now.folder.path} by now; undo that first" if now.present else f"{path} is gone"
    if caseless(was) in map(caseless, paths - {path}):
        return f"there is another folder {was} by now; rename that first"
    return ""


def rename_back(
    mover: Mover,
    store: AccountStore,
    work: Workspace,
    events: Sequence[Event],
    *,
    dry_run: bool,
    is_undo: bool = True,
    batch: int | None = None,
) -> list[Moved]:
    """A row for each message in those folders. The caller holds the account's lock, and has just synced."""
    listed = mover.folders()
    problems = {event: obstacle_to(store, listed, event) for event in events}
    mail = {event: store.messages.envelopes(mail_of_folder(store, event)) for event in events}
    # A parent comes first, and on most servers it takes its children along.
    possible = sorted((event for event in events if not problems[event]), key=lambda event: len(event.detail["path"]))
    for event in () if dry_run else possible:
        try:
            if folder := next((item for item in mover.folders() if item.path == event.detail["path"]), None):
                mover.rename(folder, event.detail["was"])
        except (FolderError, UsageError) as error:
            problems[event] = str(error).rstrip(".")
    if possible and not dry_run:
        batch = batch or store.events.new_batch()
        problems |= _check(mover, store, work, [event for event in possible if not problems[event]], batch, is_undo)
    if all(problems.values()):
        raise UsageError(one_line(f"The folder cannot be taken back: {problems[events[0]]}."))
    for event, problem in problems.items():
        verb = "Cannot rename" if problem else "Would rename" if dry_run else "Renamed"
        told = f"{verb} the folder {event.detail['path']} to {event.detail['was']}{f': {problem}' * bool(problem)}."
        log.log(logging.WARNING if problem else logging.INFO, "%s", one_line(told))
    return [
        Moved(
            envelope,
            event.detail["path"],
            event.detail["was"],
            None if problem or dry_run else batch,
            problem,
            account=work.name,
        )
        for event, problem in problems.items()
        for envelope in mail[event]
    ]


def _check(
    mover: Mover, store: AccountStore, work: Workspace, events: list[Event], batch: int, is_undo: bool
) -> dict[Event, str]:
    """Records those that the mailbox shows, in place of what the sync takes for the owner's. Returns the others."""
    seen = store.events.last_id()
    sync_from(mover, work, mover=mover)
    listed, followed = {item.path for item in mover.folders()}, {row.folder.path for row in store.folders.present()}
    done = [event for event in events if event.detail["was"] in listed]
    with store.transaction():
        paths = {event.detail["was"] for event in done}
        for noted in store.events.after(seen):
            if noted.kind in _ABOUT_FOLDERS and noted.detail["path"] in paths:
                store.events.drop(noted.id)
        for event in done:
            was, path = event.detail["path"], event.detail["was"]
            kind = Change.FOLDER_RENAMED if path in followed else Change.FOLDER_REMOVED
            back = Event(
                batch, store.now(), Actor.MAILAUDIT, kind, target=event.target, detail={"was": was, "path": path}
            )
            store.events.set_state(event.id, State.UNDONE)
            store.events.add(replace(back, undoes=event.id if is_undo else None))
    return dict.fromkeys(set(events) - set(done), "the mailbox does not show it under its old name")
