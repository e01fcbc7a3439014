"""Format 3 kept nothing about excluded folders. So where an entry names no folder, any new one may be it."""

from dataclasses import replace

from mailaudit.config import Account
from mailaudit.folders.folder import Folder, FolderStatus
from mailaudit.store.account import AccountStore
from mailaudit.sync.exclusion import has_its_name, is_read
from mailaudit.sync.listings import Listings
from mailaudit.sync.records import ExcludedFolder, ExcludedFolders


def guess_renamed_exclusions(store: AccountStore, account: Account, listings: Listings, listed: list[Folder]) -> None:
    if not (idle := [entry.strip("/") for entry in account.exclude if not _names_any(entry, account, listed)]):
        return
    listings.expect(listed)
    marks = {stored.folder.name: stored.status.mark for stored in store.folders.present()}
    strangers = {
        folder: status
        for folder in listed
        if (status := listings.status(folder)) and marks.get(folder.name) not in (status.mark, "")
    }
    unknown = [folder for folder, status in strangers.items() if status.mark not in marks.values() and is_read(folder)]
    suspects = {}
    for path in idle:
        lost = ExcludedFolder(path, path, FolderStatus())
        for folder in [folder for folder in strangers if has_its_name(lost, folder)] or unknown:
            suspects[folder.path] = replace(lost, path=folder.path, status=strangers[folder])
    with store.records.edit(ExcludedFolders) as excluded:
        excluded.folders += suspects.values()


def _names_any(entry: str, account: Account, listed: list[Folder]) -> bool:
    alone = account.model_copy(update={"exclude": (entry,)})
    return any(alone.excludes(folder.path) for folder in listed)
