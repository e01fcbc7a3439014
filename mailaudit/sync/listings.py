"""What one sync has asked its source about folders. Nothing is asked twice."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

from mailaudit.errors import FolderError
from mailaudit.folders.folder import Folder, FolderStatus, LastListing, Listing
from mailaudit.sources.base import Source
from mailaudit.store.account import AccountStore

T = TypeVar("T")

# Below so many messages, a whole listing costs no more than asking what has changed.
FOLLOWED_BY_CHANGES = 1000


class Listings:
    """An answer is None where the folder cannot be read; `failures` then says why."""

    def __init__(self, source: Source, store: AccountStore) -> None:
        self.source, self._store = source, store
        self.failures: dict[bytes, str] = {}
        self._statuses: dict[bytes, FolderStatus] = {}
        self._listings: dict[bytes, Listing] = {}

    def status(self, folder: Folder) -> FolderStatus | None:
        return self._ask(self._statuses, self.source.status, folder)

    def expect(self, folders: list[Folder]) -> None:
        """The status of most of these is about to be asked for."""
        self._statuses = self.source.statuses(folders) | self._statuses

    def listing(self, folder: Folder) -> Listing | None:
        # The status comes first, so that a change during the listing shows next time.
        return self._ask(self._listings, self._list, folder) if self.status(folder) else None

    def opened(self, folder: Folder) -> FolderStatus | None:
        """The status, with what only a listing tells."""
        status, listing = self.status(folder), self.listing(folder)
        return replace(status, mailbox_id=listing.mailbox_id) if status and listing else None

    def forget(self, folder: Folder) -> None:
        self._statuses.pop(folder.name, None)
        self._listings.pop(folder.name, None)

    def _list(self, folder: Folder) -> Listing:
        is_large = self._statuses[folder.name].messages >= FOLLOWED_BY_CHANGES
        for stored in self._store.folders.present() if is_large else ():
            if stored.folder.name == folder.name and stored.status.token:
                return self.source.listing(folder, LastListing(stored.status.token, self._store.mirror.keys(stored.id)))
        return self.source.listing(folder)

    def _ask(self, answers: dict[bytes, T], ask: Callable[[Folder], T], folder: Folder) -> T | None:
        if folder.name not in answers and folder.name not in self.failures:
            try:
                answers[folder.name] = ask(folder)
            except FolderError as error:
                self.failures[folder.name] = str(error)
        return answers.get(folder.name)
