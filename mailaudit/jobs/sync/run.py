"""Bring the mirror of one account up to date."""

import logging
import time
from collections import deque
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from mailaudit.config import Account
from mailaudit.domain import Folder, Key, Role, Synced
from mailaudit.errors import ConnectionLost, FolderError, SourceError, Throttled
from mailaudit.jobs.answers.keep import note_moves
from mailaudit.jobs.sync.intake import Intake
from mailaudit.jobs.sync.transfer import finish_interrupted
from mailaudit.jobs.worker import Pool
from mailaudit.jobs.workspace import Workspace
from mailaudit.sources.base import MessageStub, Source
from mailaudit.store.account import AccountStore
from mailaudit.store.backup import remove_backups
from mailaudit.store.mirror import StoredFolder
from mailaudit.text.folder_names import NEVER_FETCHED, system_use

log = logging.getLogger(__name__)

BATCH = 500
MAX_FOLDERS = 20_000
# From this many new messages on, they are read in other processes.
MANY = 1500
BATCH_BYTES = 64 << 20
LONGEST_PAUSE_SECONDS = 300
FRUITLESS_PAUSES = 4


@dataclass
class PendingFetch:
    stored: StoredFolder
    uidvalidity: int
    token: str
    keys: list[Key]


def is_fetched(folder: Folder, account: Account) -> bool:
    if account.excludes(folder.path):
        return False
    # The server's All Mail repeats the other folders.
    useless = system_use(folder) in NEVER_FETCHED or folder.special_use == "all"
    return not useless or account.role_of(folder.path) not in (None, Role.SYSTEM)


def sync(work: Workspace) -> Synced:
    """Goes on over a new connection for as long as that gets further: tokens run out, and servers hang up."""
    result, pauses = Synced(), 0
    while True:
        done_before = result.fetched + result.recognised
        try:
            with work.source() as source:
                return sync_from(source, work, result=result)
        except ConnectionLost:
            if result.fetched + result.recognised == done_before:
                raise
        except Throttled as throttled:
            pauses = pauses + 1 if result.fetched + result.recognised == done_before else 1
            if pauses > FRUITLESS_PAUSES or throttled.seconds > LONGEST_PAUSE_SECONDS:
                raise
            log.info("The server asks for a pause of %.0f s.", throttled.seconds)
            time.sleep(throttled.seconds)


def sync_from(
    source: Source, work: Workspace, only: Container[str] | None = None, result: Synced | None = None
) -> Synced:
    """only: the paths of the folders to look into, if not all."""
    # Listed before the state is opened, so that a first attempt that fails leaves none.
    listed = source.folders()
    if len(listed) > MAX_FOLDERS:
        raise SourceError(f"The account has {len(listed):,} folders; mailaudit reads at most {MAX_FOLDERS:,}.")
    with work.store() as store, store.locked():
        if store.journal.unfinished():
            with work.mover() as mover:
                finish_interrupted(mover, store)
        result = _Sync(source, store, work, result or Synced()).run(listed, only)
        note_moves(store, time.time())
        if only is None:
            store.notes.synced(time.time(), result.problems)
            remove_backups(work.state, only_old=True)
        return result


class _Sync:
    def __init__(self, source: Source, store: AccountStore, work: Workspace, result: Synced) -> None:
        self._source, self._store, self._work = source, store, work
        self._mirror = store.mirror
        self._now = time.time()
        self._result = result
        self._recognised: set[int] = set()

    def run(self, listed: list[Folder], only: Container[str] | None) -> Synced:
        self._set_folders(listed)
        folders = self._mirror.folders()
        self._result.folders = len(folders)
        # A new folder may be an old one renamed, and the answers about it must follow.
        self._catch_up([one for one in folders if only is None or one.folder.path in only or not one.uidvalidity])
        if self._recognised and not self._source.tokens_cover_flags:
            # What looks like a copy may be a move whose original is only marked as deleted.
            suspects = self._mirror.folders_holding(self._recognised)
            self._catch_up([replace(one, token="") for one in self._mirror.folders() if one.id in suspects])
        if self._result.removed and not self._mirror.message_count():
            log.warning("The account lists no mail at all. What was stored is kept for 30 days, in case it comes back.")
        self._mirror.settle(self._now)
        return self._result

    def _set_folders(self, listed: list[Folder]) -> None:
        account, before = self._work.account, self._mirror.folders()
        if before and not listed:
            raise SourceError("The account lists no folders at all, so nothing was changed. Try again later.")
        with self._store.transaction():
            self._mirror.set_folders([folder for folder in listed if is_fetched(folder, account)], self._now)
            if self._mirror.forget_mail_of(one.id for one in before if account.excludes(one.folder.path)):
                self._store.clear_copies()

    def _catch_up(self, folders: list[StoredFolder]) -> None:
        queue = []
        with self._work.progress("Checking folders", len(folders)) as advance:
            for stored in folders:
                with self._skipping_failure(stored):
                    queue.extend(self._compare(stored))
                advance(1)
        total = sum(len(pending.keys) for pending in queue)
        with self._work.progress("Reading mail", total) as advance, Pool(total >= MANY) as pool:
            intake = Intake(self._store, pool)
            try:
                self._take_all(deque(queue), intake, advance)
            except SourceError:
                intake.finish()
                raise
            intake.finish()

    def _take_all(self, queue: deque[PendingFetch], intake: Intake, advance: Callable[[int], None]) -> None:
        """A batch from each folder in turn, so that the newest mail of all comes first."""
        while queue and not self._has_had_enough_today():
            pending = queue.popleft()
            with self._skipping_failure(pending.stored):
                advance(self._take_batch(pending, intake))
                queue += [pending] if pending.keys else []
        if postponed := sum(len(pending.keys) for pending in queue):
            self._result.postponed = postponed
            log.warning("%s messages are left for later, to stay under the provider's daily limit.", f"{postponed:,}")

    def _has_had_enough_today(self, more: int = 0) -> bool:
        if self._source.bytes_a_day is None:
            return False
        since, spent = self._store.notes.get("downloaded", (0, 0))
        if abs(time.time() - since) > 86400:
            since, spent = time.time(), 0
        self._store.notes.put("downloaded", [since, spent + more])
        return spent + more >= self._source.bytes_a_day

    @contextmanager
    def _skipping_failure(self, stored: StoredFolder) -> Iterator[None]:
        try:
            yield
        except FolderError as error:
            self._result.problems[stored.folder.path] = str(error)
            log.warning("Could not read the folder %s, which is kept as last seen: %s", stored.folder.path, error)

    def _compare(self, stored: StoredFolder) -> list[PendingFetch]:
        listing = self._source.listing(stored.folder, stored.token)
        if listing is None:
            return []
        known = self._mirror.keys(stored.id)
        # A new UIDVALIDITY voids the UIDs. Only locations go: texts, vectors and answers stay.
        kept = known.intersection(listing.keys) if listing.uidvalidity == stored.uidvalidity else set()
        if kept and self._is_another_folder(stored, kept):
            kept = set()
        elif listing.hidden_below and listing.uidvalidity == stored.uidvalidity:
            kept |= {key for key in known if int(key) < listing.hidden_below}
        missing = [key for key in listing.keys if key not in kept]
        with self._store.transaction():
            self._mirror.unlink(stored.id, known - kept, self._now)
            self._mirror.mark(stored.id, listing.uidvalidity, "" if missing else listing.token)
        self._result.removed += len(known - kept)
        log.debug("%s: %d came and %d went.", stored.folder.path, len(missing), len(known - kept))
        return [PendingFetch(stored, listing.uidvalidity, listing.token, missing)] if missing else []

    def _is_another_folder(self, stored: StoredFolder, kept: set[Key]) -> bool:
        """Cyrus gives one UIDVALIDITY to folders made in the same second, and either may take the other's name."""
        stubs = self._source.stubs_of(stored.folder, stored.uidvalidity, sorted({min(kept), max(kept)}))
        return any(one.hint and not self._mirror.holds(stored.id, one.key, one.hint) for one in stubs)

    def _take_batch(self, pending: PendingFetch, intake: Intake) -> int:
        """Returns how many messages it has dealt with."""
        stored, path = pending.stored, pending.stored.folder.path
        keys, pending.keys = pending.keys[:BATCH], pending.keys[BATCH:]
        stubs = self._source.stubs_of(stored.folder, pending.uidvalidity, keys)
        if intake.awaits(stubs):
            intake.finish()
        known = {one.key: number for one in stubs if one.hint and (number := self._store.messages.recognise(one.hint))}
        fetched: list[tuple[MessageStub, bytes]] = []
        count = size = 0
        for one in self._source.fetch(
            stored.folder, pending.uidvalidity, [one for one in stubs if one.key not in known]
        ):
            fetched.append(one)
            count, size = count + 1, size + len(one[1])
            if size > BATCH_BYTES:
                self._has_had_enough_today(size)
                intake.add(stored, fetched, lambda: None)
                fetched, size = [], 0
        self._has_had_enough_today(size)
        if unavailable := len(keys) - len(known) - count:
            pending.token = ""  # so that the next sync asks again
            log.warning("%d in %s could not be fetched; the next sync tries again.", unavailable, path)
        token = "" if pending.keys else pending.token

        def complete() -> None:
            for key, number in known.items():
                self._mirror.link(stored.id, key, number)
            self._mirror.mark(stored.id, pending.uidvalidity, token)

        intake.add(stored, fetched, complete)
        self._recognised.update(known.values())
        self._result.recognised += len(known)
        self._result.fetched += count
        self._result.unavailable += unavailable
        return len(keys)
