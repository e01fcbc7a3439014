"""Bringing the locations of known folders up to date, and fetching the mail that is new."""

import logging
from collections import deque
from dataclasses import dataclass, replace

from mailaudit.errors import FolderError, SourceError
from mailaudit.folders.folder import FolderStatus, Key
from mailaudit.progress import READING_MAIL, Advance, Progress
from mailaudit.sources.base import MessageStub
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder
from mailaudit.sync.allowance import Allowance
from mailaudit.sync.intake import Intake
from mailaudit.sync.listings import Listings
from mailaudit.sync.records import GmailArchive, LastSync
from mailaudit.sync.result import Synced
from mailaudit.sync.windows import slid_out
from mailaudit.workers import Pool

log = logging.getLogger(__name__)

BATCH = 500
# A large first sync starts with a few from each folder, from which the daemon can already suggest.
LARGE, FIRST_ROUND = 5000, 4000
# From this many new messages on, they are read in other processes.
MANY = 1500
BATCH_BYTES = 64 << 20


@dataclass
class PendingFetch:
    stored: StoredFolder
    uidvalidity: int
    status: FolderStatus
    keys: list[Key]
    lowest_known: int  # 0 on disk, where keys have no order


class Fetcher:
    def __init__(self, listings: Listings, store: AccountStore, progress: Progress, result: Synced, now: float) -> None:
        self._listings, self._source, self._store, self._mirror = listings, listings.source, store, store.mirror
        self._progress, self._result, self._now = progress, result, now
        self._allowance = Allowance(listings.source, store)
        self._is_first = not store.records.get(LastSync).at
        self._recognised: set[int] = set()
        self.up_to_date: set[int] = set()

    def catch_up(self, folders: list[StoredFolder]) -> None:
        archive = next((folder for folder in self._store.folders.present() if folder.is_unlabelled), None)
        if archive:
            folders = self._prepare_for(archive, folders)
        self._fetch(folders)
        if self._recognised and not self._source.tokens_cover_flags:
            # What looks like a copy may be a move whose original is only marked as deleted.
            holders = self._mirror.folders_holding(self._recognised)
            suspects = [folder for folder in self._store.folders.present() if folder.id in holders]
            for suspect in suspects:
                self._listings.forget(suspect.folder)
            self._fetch([replace(suspect, status=FolderStatus()) for suspect in suspects])
        if archive and self._store.records.get(GmailArchive).is_in_first_reading:
            with self._store.transaction():
                self._mirror.forget_arrivals(archive.id)
                self._store.records.put(GmailArchive(is_in_first_reading=archive.id not in self.up_to_date))

    def _prepare_for(self, archive: StoredFolder, folders: list[StoredFolder]) -> list[StoredFolder]:
        """Gmail's archive changes with every label, which its own status need not show."""
        if not archive.uidvalidity:
            self._store.records.put(GmailArchive(is_in_first_reading=True))
        lost_a_label = any(folder.vanished == self._now for folder in self._store.folders.ever().values())
        if not lost_a_label and all(
            status.token == folder.status.token
            for folder in folders
            if (status := self._listings.status(folder.folder))
        ):
            return folders
        self._store.folders.distrust([archive.id])
        return [
            replace(folder, status=replace(folder.status, token="")) if folder.is_unlabelled else folder
            for folder in folders
        ]

    def _fetch(self, folders: list[StoredFolder]) -> None:
        queue = deque(pending for stored in folders if (pending := self._compare(stored)))
        total = sum(len(pending.keys) for pending in queue)
        with self._progress(READING_MAIL, total) as advance, Pool(total >= MANY) as pool:
            # What the first sync finds has not just arrived.
            intake = Intake(self._store, pool, None if self._is_first else self._now)
            try:
                self._take_all(queue, intake, advance)
            except SourceError:
                intake.finish()
                raise
            intake.finish()

    def _compare(self, stored: StoredFolder) -> PendingFetch | None:
        self.up_to_date.discard(stored.id)
        status = self._listings.status(stored.folder)
        if status and status.token and status.token == stored.status.token:
            self.up_to_date.add(stored.id)
            if (status.mark, status.uidnext) != (stored.status.mark, stored.status.uidnext):
                self._store.folders.seen(stored.id, stored.uidvalidity, status)
            return None
        status, listing = self._listings.opened(stored.folder), self._listings.listing(stored.folder)
        if not (status and listing) or stored.folder.name in self._listings.failures:
            return None
        if listing.count is not None and listing.count < status.messages and not listing.hidden_below:
            status = replace(status, token="")  # one of them is wrong or out of date, so the next sync looks again
        known = self._mirror.keys(stored.id)
        # A new UIDVALIDITY voids the UIDs. Only locations go: texts, vectors and answers stay.
        valid = known if listing.uidvalidity == stored.uidvalidity else set()
        kept = valid.intersection(listing.keys) | slid_out(self._store, stored, status, listing, valid)
        missing = [key for key in listing.keys if key not in kept]
        gone = known - kept - (no_mail := valid & listing.no_mail)
        with self._store.transaction():
            # It is still there, so its going is no event.
            mistaken = self._mirror.messages_at(stored.id, no_mail)
            self._mirror.unlink(stored.id, known - kept, self._now)
            for message in mistaken:
                self._mirror.account_for(message, stored.id, None)
            self._store.folders.seen(stored.id, listing.uidvalidity, replace(status, token="") if missing else status)
        self._result.removed += len(gone)
        log.debug("%s: %d came and %d went.", stored.folder.path, len(missing), len(gone))
        if not missing:
            self.up_to_date.add(stored.id)
            return None
        lowest = min(valid, default=0)
        return PendingFetch(stored, listing.uidvalidity, status, missing, lowest if isinstance(lowest, int) else 0)

    def _take_all(self, queue: deque[PendingFetch], intake: Intake, advance: Advance) -> None:
        """A batch from each folder in turn, so that the newest mail of all comes first."""
        is_large = self._is_first and sum(len(run.keys) for run in queue) > LARGE
        small = [min(BATCH, max(5, FIRST_ROUND // len(queue)))] * len(queue) if is_large else []
        while queue and not self._allowance.is_spent():
            pending = queue.popleft()
            advance(0, pending.stored.folder.path)
            try:
                advance(self._take_batch(pending, small.pop() if small else BATCH, intake))
            except FolderError as error:
                self._listings.failures[pending.stored.folder.name] = str(error)
            else:
                queue += [pending] if pending.keys else []
        if postponed := sum(len(pending.keys) for pending in queue):
            self._result.postponed = postponed
            log.warning("%s messages are left for later, to stay under the provider's daily limit.", f"{postponed:,}")

    def _take_batch(self, pending: PendingFetch, most: int, intake: Intake) -> int:
        """Returns how many messages it has dealt with."""
        stored, path = pending.stored, pending.stored.folder.path
        keys, pending.keys = pending.keys[:most], pending.keys[most:]
        stubs = self._source.stubs_of(stored.folder, pending.uidvalidity, keys)
        if intake.awaits(stubs):
            intake.finish()
        known = {
            stub.key: number for stub in stubs if stub.hint and (number := self._store.messages.recognise(stub.hint))
        }
        fetched: list[tuple[MessageStub, bytes]] = []
        count = size = 0
        for fetched_message in self._source.fetch(
            stored.folder, pending.uidvalidity, [stub for stub in stubs if stub.key not in known]
        ):
            fetched.append(fetched_message)
            count, size = count + 1, size + len(fetched_message[1])
            if size > BATCH_BYTES:
                self._allowance.spend(size)
                intake.add(stored, fetched, pending.lowest_known, lambda: None)
                fetched, size = [], 0
        self._allowance.spend(size)
        if unavailable := len(keys) - len(known) - count:
            pending.status = replace(pending.status, token="")  # so that the next sync asks again
            log.warning("%d in %s could not be fetched; the next sync tries again.", unavailable, path)
        status, is_last = replace(pending.status, token="") if pending.keys else pending.status, not pending.keys

        def complete() -> None:
            for key, number in known.items():
                intake.link(stored, key, number)
            self._store.folders.seen(stored.id, pending.uidvalidity, status)
            if is_last:
                self.up_to_date.add(stored.id)

        intake.add(stored, fetched, pending.lowest_known, complete)
        self._recognised.update(known.values())
        self._result.recognised += len(known)
        self._result.fetched += count
        self._result.unavailable += unavailable
        return len(keys)
