"""Folders that a plan or an undo has to make."""

import unicodedata

from mailaudit.accounts.lookup import folder_named
from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import UsageError
from mailaudit.folders.folder import Folder
from mailaudit.folders.uses import as_it_would_be
from mailaudit.sources.base import Mover
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder
from mailaudit.sync.exclusion import with_renamed_exclusions
from mailaudit.sync.records import FolderEvents
from mailaudit.sync.run import is_fetched, sync_from

LONGEST_PATH = 200


def checked_name(name: str) -> str:
    """As a path, without stray spaces."""
    levels = [level.strip() for level in unicodedata.normalize("NFC", name).strip("/ ").split("/")]
    if not (all(levels) and name.isprintable() and len(name) <= LONGEST_PATH):
        raise UsageError(f"A folder's name takes 1 to {LONGEST_PATH} printable characters, with / between levels.")
    return "/".join(levels)


def check_is_followed(store: AccountStore, work: Workspace, folder: Folder) -> None:
    if not is_fetched(folder, with_renamed_exclusions(store, work.account)):
        raise UsageError(
            f"mailaudit does not follow {folder.path!r}, so it could not undo a move there. Choose another name."
        )


def target_named(
    mover: Mover, store: AccountStore, work: Workspace, path: str, *, create: bool, dry_run: bool
) -> StoredFolder:
    try:
        return folder_named(store, path)
    except UsageError:
        if not create:
            raise
    if path != (checked := checked_name(path)):
        return target_named(mover, store, work, checked, create=True, dry_run=dry_run)
    return create_folder(mover, store, work, path, dry_run=dry_run)


def create_folder(mover: Mover, store: AccountStore, work: Workspace, path: str, *, dry_run: bool) -> StoredFolder:
    check_is_followed(store, work, new := as_it_would_be(path, mover.folders()))
    if dry_run:
        return StoredFolder(0, new)
    path = mover.create(path) or path
    with store.records.edit(FolderEvents) as folder_events:
        folder_events.made_by_mailaudit = path
    sync_from(mover, work, mover=mover)
    return folder_named(store, path)
