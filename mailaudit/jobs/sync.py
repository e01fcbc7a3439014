"""Bring the mirror of one account up to date."""

import logging
import time
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from mailaudit.config import Account
from mailaudit.domain import Folder, Key, Message, Role
from mailaudit.errors import ConnectionLost, FolderError, SourceError
from mailaudit.jobs.answers import note_moves
from mailaudit.jobs.transfer import finish_interrupted
from mailaudit.jobs.workspace import Workspace
from mailaudit.sources.base import Sighting, Source
from mailaudit.store.account import AccountStore
from mailaudit.store.mirror import StoredFolder
from mailaudit.text.folder_names import NEVER_FETCHED, system_use
from mailaudit.text.message import read_message

log = logging.getLogger(__name__)

BATCH = 500
MAX_FOLDERS = 20_000
# A sender's clock may be ahead of the server's by this much.
CLOCK_SLACK_SECONDS = 2 * 86400
# Times before 1981 come from clocks that were never set.
UNSET_CLOCK = 11 * 365 * 86400


@dataclass
class Synced:
    folders: int = 0
    fetched: int = 0
    recognised: int = 0  # found in a new place without fetching them
    removed: int = 0
    unavailable: int = 0
    problems: dict[str, str] = field(default_factory=dict)  # by folder


@dataclass
class _Backlog:
    stored: StoredFolder
    uidvalidity: int
    token: str
    keys: list[Key]


def is_fetched(folder: Folder, account: Account) -> bool:
    if account.excludes(folder.path):
        return False
    return system_use(folder) not in NEVER_FETCHED or account.role_of(folder.path) not in (None, Role.SYSTEM)


def sync(work: Workspace) -> Synced:
    """Goes on over a new connection for as long as that gets further: tokens run out, and servers hang up."""
    result = Synced()
    while True:
        done_before = result.fetched + result.recognised
        try:
            with work.source() as source:
                return sync_from(source, work, result=result)
        except ConnectionLost:
            if result.fetched + result.recognised == done_before:
                raise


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
        self._mirror.settle(self._now)
        return self._result

    def _set_folders(self, listed: list[Folder]) -> None:
        account, before = self._work.account, self._mirror.folders()
        if before and not listed:
            raise SourceError("The account lists no folders at all, so nothing was changed. Try again later.")
        with self._store.transaction():
            self._mirror.set_folders([folder for folder in listed if is_fetched(folder, account)], self._now)
            if self._mirror.forget_mail_of(one.id for one in before if account.excludes(one.folder.path)):
                self._store.clear_caches()

    def _catch_up(self, folders: list[StoredFolder]) -> None:
        backlogs = []
        with self._work.progress("Checking folders", len(folders)) as advance:
            for stored in folders:
                with self._skipping_failure(stored):
                    backlogs.extend(self._compare(stored))
                advance(1)
        with self._work.progress("Reading mail", sum(len(backlog.keys) for backlog in backlogs)) as advance:
            # A batch from each folder in turn, so that the newest mail of all comes first.
            while backlogs:
                unfinished = []
                for backlog in backlogs:
                    with self._skipping_failure(backlog.stored):
                        self._take_batch(backlog, advance)
                        unfinished += [backlog] if backlog.keys else []
                backlogs = unfinished

    @contextmanager
    def _skipping_failure(self, stored: StoredFolder) -> Iterator[None]:
        try:
            yield
        except FolderError as error:
            self._result.problems[stored.folder.path] = str(error)
            log.warning("Could not read the folder %s, which is kept as last seen: %s", stored.folder.path, error)

    def _compare(self, stored: StoredFolder) -> list[_Backlog]:
        listing = self._source.listing(stored.folder, stored.token)
        if listing is None:
            return []
        known = self._mirror.keys(stored.id)
        # A new UIDVALIDITY voids the UIDs. Only locations go: texts, vectors and answers stay.
        kept = known.intersection(listing.keys) if listing.uidvalidity == stored.uidvalidity else set()
        missing = [key for key in listing.keys if key not in kept]
        with self._store.transaction():
            self._mirror.unlink(stored.id, known - kept, self._now)
            self._mirror.mark(stored.id, listing.uidvalidity, "" if missing else listing.token)
        self._result.removed += len(known - kept)
        return [_Backlog(stored, listing.uidvalidity, listing.token, missing)] if missing else []

    def _take_batch(self, backlog: _Backlog, advance: Callable[[int], None]) -> None:
        folder, messages = backlog.stored, self._store.messages
        keys, backlog.keys = backlog.keys[:BATCH], backlog.keys[BATCH:]
        sightings = self._source.sight(folder.folder, backlog.uidvalidity, keys)
        known = {one.key: number for one in sightings if one.hint and (number := messages.recognise(one.hint))}
        unknown = [one for one in sightings if one.key not in known]
        fetched = self._source.fetch(folder.folder, backlog.uidvalidity, unknown)
        read = [(sighting, _dated(read_message(raw), sighting)) for sighting, raw in fetched]
        if unavailable := len(keys) - len(known) - len(read):
            backlog.token = ""  # so that the next sync asks again
            log.warning("%d in %s could not be fetched; the next sync tries again.", unavailable, folder.folder.path)
        with self._store.transaction():
            for key, number in known.items():
                self._mirror.link(folder.id, key, number)
            for sighting, message in read:
                self._mirror.link(folder.id, sighting.key, messages.add(message, sighting.hint))
                if message.problem:
                    log.warning(
                        "Read only part of %s in %s: %s.", message.envelope.id, folder.folder.path, message.problem
                    )
            if not backlog.keys:
                self._mirror.mark(folder.id, backlog.uidvalidity, backlog.token)
        self._recognised.update(known.values())
        self._result.recognised += len(known)
        self._result.fetched += len(read)
        self._result.unavailable += unavailable
        advance(len(keys))


def _dated(message: Message, sighting: Sighting) -> Message:
    """The time of arrival stands in for a date that is missing or lies in the future."""
    sent, received = message.envelope.sent, sighting.received
    if received is None or received < UNSET_CLOCK or (sent is not None and sent < received + CLOCK_SLACK_SECONDS):
        return message
    return replace(message, envelope=replace(message.envelope, sent=received))
