"""One sync's share of the queued work."""

from mailaudit.accounts.workspace import Workspace
from mailaudit.folders.folder import Folder
from mailaudit.store.account import AccountStore
from mailaudit.store.records import UnfinishedUpgrade
from mailaudit.store.upgrade.queued.exclusions import guess_renamed_exclusions
from mailaudit.store.upgrade.queued.misread import MisreadFiles
from mailaudit.store.upgrade.queued.reread import reread
from mailaudit.sync.hooks import SyncHooks
from mailaudit.sync.listings import Listings


class QueuedUpgrade(SyncHooks):
    def __init__(self, listings: Listings, store: AccountStore, work: Workspace, now: float) -> None:
        self._listings, self._store, self._work = listings, store, work
        self._left = store.records.get(UnfinishedUpgrade)
        has_misread = self._left.misread_files and work.account.mailbox
        self._misread = MisreadFiles(listings, store, now) if has_misread else None

    def after_listing(self, listed: list[Folder]) -> None:
        if self._left.unknown_exclusions:
            guess_renamed_exclusions(self._store, self._work.account, self._listings, listed)
            with self._store.records.edit(UnfinishedUpgrade) as left:
                left.unknown_exclusions = False

    def before_fetching(self) -> None:
        if self._misread:
            self._misread.forget_garbage()

    def was_overlooked(self, folder: Folder) -> bool:
        return bool(self._misread and self._misread.had_overlooked(folder))

    def after_fetching(self, *, complete: bool) -> None:
        with self._store.records.edit(UnfinishedUpgrade) as left:
            if self._misread:
                self._misread.settle()
            left.misread_files &= not complete

    def when_up_to_date(self) -> None:
        reread(self._listings, self._store, self._work.progress)
