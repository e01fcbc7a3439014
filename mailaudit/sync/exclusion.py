"""An excluded folder stays excluded when it is renamed. It is never opened, so it is known by its status alone.

In doubt a folder is left unread: `status` says so, and that costs less than reading private mail.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial

from mailaudit.config import Account, caseless
from mailaudit.folders.folder import Folder, FolderStatus
from mailaudit.folders.names import NEVER_FETCHED, system_use
from mailaudit.store.account import AccountStore
from mailaudit.store.mirror import KEEP_DEPARTED_SECONDS
from mailaudit.sync.listings import Listings
from mailaudit.sync.records import ExcludedFolder, ExcludedFolders

# Where a rename changes the mark, so many messages are enough to know the folder by their number.
TELLING_SIZE = 3
SIZE_TELLS_SECONDS = 86400


def renamed_exclusions(store: AccountStore, account: Account) -> dict[str, str]:
    """The excluded path that each had, for the folders that the configuration no longer covers."""
    return _renamed(_remembered(store, account), store, account)


def with_renamed_exclusions(store: AccountStore, account: Account) -> Account:
    return account.model_copy(update={"exclude": (*account.exclude, *renamed_exclusions(store, account))})


def follow_exclusions(
    store: AccountStore, account: Account, listings: Listings, listed: list[Folder], now: float
) -> None:
    present, by_path = store.folders.present(), {folder.path: folder for folder in listed}
    marks = {row.folder.name: row.status.mark for row in present}
    before = _remembered(store, account)
    unchanged = {(folder.path, folder.status.mark) for folder in before if not folder.missing_since}
    before += [
        ExcludedFolder(row.folder.path, row.folder.path, row.status)
        for row in present
        if account.excludes(row.folder.path)
    ]

    # Asked for only if a folder is missed, since it takes the status of the trash and its like.
    @cache
    def strangers() -> dict[Folder, FolderStatus]:
        return {
            folder: seen
            for folder in listed
            if (seen := listings.status(folder))
            and marks.get(folder.name) not in (seen.mark, "")
            and (folder.path, seen.mark) not in unchanged
        }

    after = {
        folder.path: ExcludedFolder(folder.path, folder.path, seen)
        for folder in listed
        if account.excludes(folder.path) and (seen := listings.status(folder))
    }
    missing = []
    for stored_folder in before:
        here = by_path.get(stored_folder.path)
        status = listings.status(here) if here else None
        if here and (not status or _is_marked(stored_folder, status)):
            after.setdefault(
                stored_folder.path, replace(stored_folder, status=status or stored_folder.status, missing_since=0)
            )
            continue
        for folder in (found := _matches(stored_folder, strangers(), now)):
            after.setdefault(folder.path, ExcludedFolder(folder.path, stored_folder.excluded_as, strangers()[folder]))
        if found:
            continue
        if status and not stored_folder.missing_since:
            after.setdefault(stored_folder.path, replace(stored_folder, status=status))
        if now - (stored_folder.missing_since or now) < KEEP_DEPARTED_SECONDS:
            missing.append(replace(stored_folder, missing_since=stored_folder.missing_since or now))
    for new, old in _renamed(after.values(), store, account).items():
        for folder in listed:
            if folder.path.startswith(f"{new}/") and (seen := listings.status(folder)):
                after.setdefault(folder.path, ExcludedFolder(folder.path, old + folder.path.removeprefix(new), seen))
    remembered = [replace(folder, status=replace(folder.status, token="")) for folder in (*after.values(), *missing)]
    store.records.put(ExcludedFolders(remembered))


def excluded_marks(store: AccountStore, account: Account) -> set[str]:
    return {folder.status.mark for folder in _remembered(store, account) if not folder.missing_since} - {""}


def _renamed(excluded: Iterable[ExcludedFolder], store: AccountStore, account: Account) -> dict[str, str]:
    if not (
        uncovered := [folder for folder in excluded if not (folder.missing_since or account.excludes(folder.path))]
    ):
        return {}
    followed = [row.folder.path.split("/") for row in store.folders.present()]
    in_use = {tuple(levels[:depth]) for levels in followed for depth in range(1, len(levels) + 1)}
    renamed = {}
    for stored_folder in uncovered:
        now, then = stored_folder.path.split("/"), stored_folder.excluded_as.split("/")
        # It may have moved with a parent that holds no mail itself, unless it went to one that is read.
        while (
            min(len(now), len(then)) > 1
            and now[-1] == then[-1]
            and account.excludes("/".join(then[:-1]))
            and tuple(now[:-1]) not in in_use
        ):
            now, then = now[:-1], then[:-1]
        renamed["/".join(now)] = "/".join(then)
    return renamed


def _matches(excluded_folder: ExcludedFolder, strangers: dict[Folder, FolderStatus], now: float) -> list[Folder]:
    marked = [folder for folder, status in strangers.items() if _is_marked(excluded_folder, status)]
    return (
        list(filter(partial(has_its_name, excluded_folder), marked))
        or marked
        or [
            folder
            for folder, seen in strangers.items()
            if folder.path != excluded_folder.path and _resembles(excluded_folder, folder, seen, now)
        ]
    )


def _is_marked(excluded: ExcludedFolder, status: FolderStatus) -> bool:
    return bool(status.mark) and excluded.status.mark == status.mark and excluded.status.uidnext <= status.uidnext


def has_its_name(excluded: ExcludedFolder, folder: Folder) -> bool:
    return caseless(folder.path.rpartition("/")[2]) == caseless(excluded.path.rpartition("/")[2])


def _resembles(excluded: ExcludedFolder, folder: Folder, status: FolderStatus, now: float) -> bool:
    is_recent = now - (excluded.missing_since or now) < SIZE_TELLS_SECONDS
    has_its_size = is_recent and excluded.status.messages == status.messages >= TELLING_SIZE
    return is_read(folder) and (has_its_size or has_its_name(excluded, folder))


def is_read(folder: Folder) -> bool:
    return system_use(folder) not in (*NEVER_FETCHED, "all")


def _remembered(store: AccountStore, account: Account) -> list[ExcludedFolder]:
    stored = store.records.get(ExcludedFolders).folders
    updated = (
        replace(folder, excluded_as=folder.path) if account.excludes(folder.path) else folder for folder in stored
    )
    return [folder for folder in updated if account.excludes(folder.excluded_as)]
