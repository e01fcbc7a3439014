"""An excluded folder stays excluded when it is renamed. It is never opened, so it is known by its status alone.

In doubt a folder is left unread: `status` says so, and that costs less than reading private mail.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from functools import cache

from mailaudit.config import Account, caseless
from mailaudit.folders.folder import Folder, FolderStatus
from mailaudit.folders.names import NEVER_FETCHED, system_use
from mailaudit.store.account import AccountStore
from mailaudit.store.mirror import KEEP_DEPARTED_SECONDS
from mailaudit.sync.listings import Listings

_NOTE = "excluded folders"
# Where a rename changes the mark, so many messages are enough to know the folder by their number.
TELLING_SIZE = 3
SIZE_TELLS_SECONDS = 86400


@dataclass(frozen=True)
class _Excluded:
    path: str
    excluded_as: str  # the path that the configuration covers
    status: FolderStatus
    missing_since: float = 0.0

    def is_marked(self, status: FolderStatus) -> bool:
        return bool(status.mark) and self.status.mark == status.mark and self.status.uidnext <= status.uidnext

    def has_the_name_of(self, folder: Folder) -> bool:
        return caseless(folder.path.rpartition("/")[2]) == caseless(self.path.rpartition("/")[2])

    def resembles(self, folder: Folder, status: FolderStatus, now: float) -> bool:
        is_recent = now - (self.missing_since or now) < SIZE_TELLS_SECONDS
        has_its_size = is_recent and self.status.messages == status.messages >= TELLING_SIZE
        return _is_read(folder) and (has_its_size or self.has_the_name_of(folder))


def renamed_exclusions(store: AccountStore, account: Account) -> dict[str, str]:
    """The excluded path that each had, for the folders that the configuration no longer covers."""
    return _renamed(_remembered(store, account), store, account)


def with_renamed_exclusions(store: AccountStore, account: Account) -> Account:
    return account.model_copy(update={"exclude": (*account.exclude, *renamed_exclusions(store, account))})


def follow_exclusions(store: AccountStore, account: Account, look: Listings, listed: list[Folder], now: float) -> None:
    present, by_path = store.folders.present(), {folder.path: folder for folder in listed}
    marks = {row.folder.name: row.status.mark for row in present}
    before = _remembered(store, account)
    unchanged = {(one.path, one.status.mark) for one in before if not one.missing_since}
    before += [
        _Excluded(row.folder.path, row.folder.path, row.status) for row in present if account.excludes(row.folder.path)
    ]

    # Asked for only if a folder is missed, since it takes the status of the trash and its like.
    @cache
    def strangers() -> dict[Folder, FolderStatus]:
        return {
            one: seen
            for one in listed
            if (seen := look.status(one))
            and marks.get(one.name) not in (seen.mark, "")
            and (one.path, seen.mark) not in unchanged
        }

    after = {
        one.path: _Excluded(one.path, one.path, seen)
        for one in listed
        if account.excludes(one.path) and (seen := look.status(one))
    }
    missing = []
    for one in before:
        here = by_path.get(one.path)
        status = look.status(here) if here else None
        if here and (not status or one.is_marked(status)):
            after.setdefault(one.path, replace(one, status=status or one.status, missing_since=0))
            continue
        for folder in (found := _matches(one, strangers(), now)):
            after.setdefault(folder.path, _Excluded(folder.path, one.excluded_as, strangers()[folder]))
        if found:
            continue
        if status and not one.missing_since:
            after.setdefault(one.path, replace(one, status=status))
        if now - (one.missing_since or now) < KEEP_DEPARTED_SECONDS:
            missing.append(replace(one, missing_since=one.missing_since or now))
    if account.exclude and store.notes.get(_NOTE) is None and store.notes.get("last sync"):
        unknown = {one: seen for one, seen in strangers().items() if seen.mark not in marks.values()}
        after = _renamed_before_the_upgrade(account, listed, strangers(), unknown) | after
    for new, old in _renamed(after.values(), store, account).items():
        for folder in listed:
            if folder.path.startswith(f"{new}/") and (seen := look.status(folder)):
                after.setdefault(folder.path, _Excluded(folder.path, old + folder.path.removeprefix(new), seen))
    store.notes.put(
        _NOTE, [asdict(replace(one, status=replace(one.status, token=""))) for one in (*after.values(), *missing)]
    )


def excluded_marks(store: AccountStore, account: Account) -> set[str]:
    return {one.status.mark for one in _remembered(store, account) if not one.missing_since} - {""}


def _renamed(excluded: Iterable[_Excluded], store: AccountStore, account: Account) -> dict[str, str]:
    if not (uncovered := [one for one in excluded if not (one.missing_since or account.excludes(one.path))]):
        return {}
    followed = [row.folder.path.split("/") for row in store.folders.present()]
    in_use = {tuple(levels[:depth]) for levels in followed for depth in range(1, len(levels) + 1)}
    renamed = {}
    for one in uncovered:
        now, then = one.path.split("/"), one.excluded_as.split("/")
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


def _matches(one: _Excluded, strangers: dict[Folder, FolderStatus], now: float) -> list[Folder]:
    marked = [folder for folder, status in strangers.items() if one.is_marked(status)]
    return (
        list(filter(one.has_the_name_of, marked))
        or marked
        or [
            folder for folder, seen in strangers.items() if folder.path != one.path and one.resembles(folder, seen, now)
        ]
    )


def _renamed_before_the_upgrade(
    account: Account, listed: list[Folder], strangers: dict[Folder, FolderStatus], unknown: Iterable[Folder]
) -> dict[str, _Excluded]:
    """Format 3 kept nothing about excluded folders. So where an entry names no folder, any new one may be it."""
    suspects = {}
    for entry in account.exclude:
        alone = account.model_copy(update={"exclude": (entry,)})
        if not any(alone.excludes(folder.path) for folder in listed):
            lost = _Excluded(entry.strip("/"), entry.strip("/"), FolderStatus())
            for folder in list(filter(lost.has_the_name_of, strangers)) or filter(_is_read, unknown):
                suspects[folder.path] = replace(lost, path=folder.path, status=strangers[folder])
    return suspects


def _is_read(folder: Folder) -> bool:
    return system_use(folder) not in (*NEVER_FETCHED, "all")


def _remembered(store: AccountStore, account: Account) -> list[_Excluded]:
    stored = (_Excluded(**one | {"status": FolderStatus(**one["status"])}) for one in store.notes.get(_NOTE, []))
    updated = (replace(one, excluded_as=one.path) if account.excludes(one.path) else one for one in stored)
    return [one for one in updated if account.excludes(one.excluded_as)]
