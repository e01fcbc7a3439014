"""An excluded folder stays excluded when it is renamed. It is never opened, so it is known by its status alone.

In doubt a folder is left unread: `status` says so, and that costs less than reading private mail.
"""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace

from mailaudit.config import Account
from mailaudit.domain import Folder, FolderStatus
from mailaudit.jobs.sync.look import Look
from mailaudit.store.account import AccountStore
from mailaudit.store.mirror import KEEP_DEPARTED_SECONDS

_NOTE = "excluded folders"
# Where a rename changes the mark, so many messages are enough to know the folder by their number.
TELLING_SIZE = 3


@dataclass(frozen=True)
class _Excluded:
    path: str
    excluded_as: str  # the path that the configuration covers
    status: FolderStatus
    missing_since: float = 0.0

    def is_marked(self, status: FolderStatus) -> bool:
        return bool(status.mark) and self.status.mark == status.mark and self.status.uidnext <= status.uidnext

    def has_the_name_of(self, folder: Folder) -> bool:
        return folder.path.rpartition("/")[2].casefold() == self.path.rpartition("/")[2].casefold()

    def resembles(self, folder: Folder, status: FolderStatus) -> bool:
        return self.has_the_name_of(folder) or self.status.messages == status.messages >= TELLING_SIZE


def renamed_exclusions(store: AccountStore, account: Account) -> dict[str, str]:
    """The excluded path that each had, for the folders that the configuration no longer covers."""
    renamed = {}
    for one in _remembered(store, account):
        if not (one.missing_since or account.excludes(one.path)):
            now, then = one.path.split("/"), one.excluded_as.split("/")
            # It may have moved with a parent that holds no mail itself.
            while min(len(now), len(then)) > 1 and now[-1] == then[-1] and account.excludes("/".join(then[:-1])):
                now, then = now[:-1], then[:-1]
            renamed["/".join(now)] = "/".join(then)
    return renamed


def with_renamed_exclusions(store: AccountStore, account: Account) -> Account:
    return account.model_copy(update={"exclude": (*account.exclude, *renamed_exclusions(store, account))})


def follow_exclusions(store: AccountStore, account: Account, look: Look, listed: list[Folder], now: float) -> None:
    present, by_path = store.folders.present(), {folder.path: folder for folder in listed}
    before = _remembered(store, account)
    before += [
        _Excluded(row.folder.path, row.folder.path, row.status) for row in present if account.excludes(row.folder.path)
    ]
    after = {
        folder.path: _Excluded(folder.path, folder.path, status)
        for folder in listed
        if account.excludes(folder.path) and (status := look.status(folder))
    }
    followed = {(row.folder.name, row.status.mark) for row in present}
    missing = []
    for one in before:
        here = by_path.get(one.path)
        status = look.status(here) if here else None
        if here and (not status or one.is_marked(status)):
            after.setdefault(one.path, replace(one, status=status or one.status, missing_since=0))
            continue
        strangers = {
            folder: seen
            for folder in listed
            if (seen := look.status(folder)) and (folder.name, seen.mark) not in followed
        }
        for folder in (found := _matches(one, strangers.items(), weakly=not (here or one.missing_since))):
            after.setdefault(folder.path, _Excluded(folder.path, one.excluded_as, strangers[folder]))
        if not found and status and not one.missing_since:
            after.setdefault(one.path, replace(one, status=status))
        if not found and now - (one.missing_since or now) < KEEP_DEPARTED_SECONDS:
            missing.append(replace(one, missing_since=one.missing_since or now))
    store.notes.put(
        _NOTE, [asdict(replace(one, status=replace(one.status, token=""))) for one in (*after.values(), *missing)]
    )


def excluded_marks(store: AccountStore, account: Account) -> set[str]:
    return {one.status.mark for one in _remembered(store, account) if not one.missing_since} - {""}


def _matches(one: _Excluded, strangers: Iterable[tuple[Folder, FolderStatus]], *, weakly: bool) -> list[Folder]:
    marked = [folder for folder, status in strangers if one.is_marked(status)]
    marked = list(filter(one.has_the_name_of, marked)) or marked
    return marked or [folder for folder, status in strangers if weakly and one.resembles(folder, status)]


def _remembered(store: AccountStore, account: Account) -> list[_Excluded]:
    stored = (_Excluded(**one | {"status": FolderStatus(**one["status"])}) for one in store.notes.get(_NOTE, []))
    return [one for one in stored if account.excludes(one.excluded_as)]
