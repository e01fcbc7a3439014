"""Bring the mirror of one account up to date."""

import logging
import math
import time
from collections.abc import Callable, Container
from contextlib import ExitStack
from functools import cache, partial

from mailaudit.accounts.problems import note_failure, note_success
from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account, Role
from mailaudit.errors import ConnectionLost, SourceError, Throttled
from mailaudit.findings.implied import follow_emptied_folder
from mailaudit.folders.claims import claim_in
from mailaudit.folders.folder import Folder
from mailaudit.folders.names import NEVER_FETCHED, TRASH_USES, system_use
from mailaudit.mishaps.deletions import notice_deletions
from mailaudit.mishaps.watch import watch
from mailaudit.sources.base import Mover, Source
from mailaudit.store.account import AccountStore
from mailaudit.store.backup import remove_backups
from mailaudit.store.daemon_lock import daemon_is_running
from mailaudit.store.events import Actor, Change, Event, State
from mailaudit.sync.changes import Changes
from mailaudit.sync.exclusion import excluded_marks, follow_exclusions, with_renamed_exclusions
from mailaudit.sync.fetch import Fetcher
from mailaudit.sync.forget import forget, remove_traces
from mailaudit.sync.hooks import SyncHooks
from mailaudit.sync.identity import Identifier, left_out
from mailaudit.sync.lineage import find_successors
from mailaudit.sync.listings import Listings
from mailaudit.sync.records import FolderEvents, LastSync, ListedFolders
from mailaudit.sync.result import Synced
from mailaudit.sync.traffic import Traffic
from mailaudit.sync.transfers import OpenTransfers
from mailaudit.sync.trash import TrashFolders

log = logging.getLogger(__name__)

MAX_FOLDERS = 20_000
LONGEST_PAUSE_SECONDS = 300
FRUITLESS_PAUSES = 4


def is_fetched(folder: Folder, account: Account) -> bool:
    if account.excludes(folder.path) or claim_in(folder.path):
        return False
    # The server's All Mail repeats the other folders.
    useless = system_use(folder) in NEVER_FETCHED or folder.special_use == "all"
    return not useless or account.role_of(folder.path) not in (None, Role.SYSTEM)


def sync(work: Workspace) -> Synced:
    """Goes on over a new connection for as long as that gets further: tokens run out, and servers hang up."""
    result, pauses = Synced(work.name), 0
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
    source: Source,
    work: Workspace,
    only: Container[int] | None = None,
    result: Synced | None = None,
    mover: Mover | None = None,
) -> Synced:
    """only: the folders that must be read. Unless the list of folders has changed, no other is.

    mover: one that is open already.
    """
    # Listed before the state is opened, so that a first attempt that fails leaves none.
    listed = source.folders()
    if len(listed) > MAX_FOLDERS:
        raise SourceError(f"The account has {len(listed):,} folders; mailaudit reads at most {MAX_FOLDERS:,}.")
    with work.store() as store, store.locked(), ExitStack() as connections:
        store.commit_lazily()

        @cache
        def open_mover() -> Mover | None:
            return mover or (connections.enter_context(work.mover()) if work.account.takes_changes else None)

        return _Sync(Listings(source, store), store, work, result or Synced(work.name)).run(listed, only, open_mover)


def _hooks(listings: Listings, store: AccountStore, work: Workspace, now: float) -> SyncHooks:
    if not store.has_queued_upgrade():
        return SyncHooks()
    from mailaudit.store.upgrade.queued.run import QueuedUpgrade  # noqa: PLC0415 (the reader of mail)

    return QueuedUpgrade(listings, store, work, now)


class _Sync:
    def __init__(self, listings: Listings, store: AccountStore, work: Workspace, result: Synced) -> None:
        self._listings, self._store, self._work, self._result = listings, store, work, result
        self._now = store.now()
        self._is_first = not store.records.get(LastSync).at
        self._excluded: list[int] = []
        self._hooks = _hooks(listings, store, work, self._now)
        self._trash = TrashFolders(listings, store, work.account, self._now)
        self._trash_folders: list[Folder] = []
        self._folder_batches: dict[tuple[Change, str, str], int] = {}
        self._first_event = store.events.last_id()

    def run(self, listed: list[Folder], only: Container[int] | None, mover: Callable[[], Mover | None]) -> Synced:
        store, result = self._store, self._result
        rows = [folder for folder in store.folders.ever().values() if not folder.is_trash]
        before = [folder for folder in rows if folder.present]
        if before and not listed:
            raise SourceError("The account lists no folders at all, so nothing was changed. Try again later.")
        listed = listed + left_out(self._listings, before, listed)
        self._hooks.after_listing(listed)
        identifier = Identifier(self._listings, store.mirror, rows)
        chosen = [folder for folder in before if only is not None and folder.id in only]
        complete = (
            only is None
            or set(self._followed(listed)) != {folder.folder for folder in before}
            or not all(identifier.is_still(folder, folder.folder) for folder in chosen)
        )
        trash = self._trash
        store.records.put(ListedFolders(sorted(folder.path for folder in listed)))
        traffic = None
        if complete:
            trash.retire_all_but(self._trash_among(listed))
            self._follow_folders(listed, identifier)
            traffic = Traffic(
                self._listings, store, with_renamed_exclusions(store, self._work.account), listed, self._now
            )
            chosen = store.folders.present()
        self._hooks.before_fetching()
        fetcher = Fetcher(self._listings, store, self._work.progress, result, self._now)
        fetcher.catch_up(chosen)
        self._trash_folders = (
            self._trash_among(listed)
            if complete
            else [folder.folder for folder in store.folders.trash() if folder.id in (only or ())]
        )
        trash.catch_up(self._trash_folders)
        result.folders = len(chosen if complete else before)
        for folder in self._followed(listed) if self._listings.failures else ():
            if failure := self._listings.failures.get(folder.name):
                result.problems[folder.path] = failure
                log.warning("Could not read the folder %s, which is kept as last seen: %s", folder.path, failure)
        if result.removed and store.mirror.is_empty():
            log.warning("The account lists no mail at all. What was stored is kept for 30 days, in case it comes back.")
        self._hooks.after_fetching(complete=complete)
        if traffic:
            traffic.measure()
        self._settle(fetcher.up_to_date | trash.up_to_date, mover, traffic)
        if complete and (obstacle := remove_traces(store)):
            note_failure(store, "sync", obstacle)
            result.unforgotten = obstacle
            log.warning("%s", obstacle)
        if only is None and not result.postponed:
            self._hooks.when_up_to_date()
        return result

    def _followed(self, listed: list[Folder]) -> list[Folder]:
        account = with_renamed_exclusions(self._store, self._work.account)
        return [folder for folder in listed if is_fetched(folder, account)]

    def _trash_among(self, listed: list[Folder]) -> list[Folder]:
        account = with_renamed_exclusions(self._store, self._work.account)
        trashed = (folder for folder in listed if system_use(folder) in TRASH_USES)
        return [folder for folder in trashed if not (is_fetched(folder, account) or account.excludes(folder.path))]

    def _follow_folders(self, listed: list[Folder], identifier: Identifier) -> None:
        store, followed = self._store, self._followed(listed)
        with self._work.progress("Checking folders", len(followed)) as advance:
            self._listings.expect(listed)
            for folder in followed:
                self._listings.status(folder)
                advance(1)
        follow_exclusions(store, self._work.account, self._listings, listed, self._now)
        followed = self._followed(listed)
        found, rows = identifier.identify(followed), store.folders.ever()
        with store.transaction():
            for gone in found.vanished:
                store.folders.vanish(gone.id, store.mirror.size_of(gone.id), self._now)
                store.mirror.unlink(gone.id, store.mirror.keys(gone.id), self._now)
            changed = {
                id_: item for id_, item in found.known.items() if (rows[id_].folder, rows[id_].present) != (item, True)
            }
            store.folders.name(changed)
            for id_, folder in changed.items():
                if not rows[id_].present and (trashing := store.events.trashing_of(id_)):
                    store.events.set_state(trashing.id, State.UNDONE)
                    self._note_rename(id_, trashing.detail["path"], folder.path)
                elif rows[id_].folder.path != folder.path:
                    self._note_rename(id_, rows[id_].folder.path, folder.path)
            former = store.folders.ever().values() if found.new else ()
            namesakes = {row.folder.name: row for row in former if not (row.present or row.successor)}
            for folder in found.new:
                namesake = namesakes.get(folder.name)
                was_there = self._is_first or self._hooks.was_overlooked(folder)
                id_ = store.folders.add(folder, 0 if was_there else self._now)
                if namesake:
                    store.folders.succeed(namesake.id, id_, by_its_mail=False)
            self._excluded = self._excluded_rows(followed)
            forget(store, self._excluded)

    def _excluded_rows(self, followed: list[Folder]) -> list[int]:
        """The folders that were followed before they were excluded."""
        account = with_renamed_exclusions(self._store, self._work.account)
        # One that was renamed to an excluded name is known by a mark that no other folder has.
        marks = excluded_marks(self._store, self._work.account)
        marks -= {status.mark for folder in followed if (status := self._listings.status(folder))}
        return [
            row.id
            for row in self._store.folders.ever().values()
            if not row.present and (account.excludes(row.folder.path) or row.status.mark in marks)
        ]

    def _settle(self, read: set[int], mover: Callable[[], Mover | None], traffic: Traffic | None) -> None:
        """traffic: None unless every folder was read."""
        store, result = self._store, self._result
        with store.transaction():
            renames = {} if result.postponed else find_successors(store)
            for old, new in renames.items():
                if (was := store.folders.get(old).path) != (path := store.folders.get(new).path):
                    self._note_rename(new, was, path)
            if not result.postponed:
                self._note_folders_made_and_removed(renames)
        transfers = OpenTransfers(store, mover, self._now)
        transfers.resolve(read)
        with store.transaction():
            changes = Changes(store, self._now, cache(partial(daemon_is_running, self._work.state)), traffic)
            seen = store.events.last_id()
            moves = [] if result.postponed else changes.record(renames)
            news = transfers.done + store.events.after(seen)
            if traffic:
                self._watch_the_trash(traffic.since)
            watch(store, self._work.account, news, self._trash.origins, self._now)
            result.moved += len(moves) + len(transfers.done)
            if traffic:
                forget(store, self._excluded, None if result.postponed else traffic.excluded_since())
                self._note_the_end(transfers.waiting)

    def _watch_the_trash(self, last_sync: float) -> None:
        store = self._store
        late = [event for event in store.events.with_ids(store.trashed.complete_removals()) if event.at >= last_sync]
        events = late + store.events.after(self._first_event)
        notice_deletions(store, self._work.account, events, self._listings.source.trash_days, last_sync, self._now)

    def _note_the_end(self, moves_waiting: dict[str, int]) -> None:
        store, result = self._store, self._result
        with store.records.edit(LastSync) as last:
            last.at, last.moves_waiting = store.now(), moves_waiting
            last.was_whole = not (result.postponed or result.unavailable or result.problems)
            if self._is_first:
                last.lull = self._now - store.messages.newest_date(self._now)
            store.mirror.forget_the_long_gone(self._now)
            if abs(self._now - last.tidied) > 86400:
                store.events.prune(self._now)
                last.tidied = self._now
        remove_backups(self._work.state, only_old=True)
        if result.problems:
            path, why = next(iter(result.problems.items()))
            others = f" and {len(result.problems) - 1} more" * (len(result.problems) > 1)
            note_failure(store, "sync", f"Cannot read the folder {path}{others}: {why}. Exclude it if this lasts.")
        else:
            note_success(store, "sync")

    def _note_folders_made_and_removed(self, renames: dict[int, int]) -> None:
        before = self._store.records.get(FolderEvents)
        folders, since = self._store.folders.ever(), before.recorded_until or self._now
        renewed = {
            folder.id: folder.successor
            for folder in folders.values()
            if folder.successor
            and folder.vanished >= since
            and folders[folder.successor].folder.name == folder.folder.name
        }
        same = renames | renewed
        for stored_folder in folders.values():
            if stored_folder.born >= since and stored_folder.id not in same.values():
                actor = Actor.MAILAUDIT if stored_folder.folder.path == before.made_by_mailaudit else Actor.OWNER
                self._note(Change.FOLDER_MADE, stored_folder.id, actor, path=stored_folder.folder.path)
            if not stored_folder.present and stored_folder.vanished >= since and stored_folder.id not in same:
                if in_trash := self._trash.path_of(stored_folder, self._trash_folders):
                    self._note_move(Change.FOLDER_REMOVED, stored_folder.id, stored_folder.folder.path, in_trash)
                else:
                    self._note(Change.FOLDER_REMOVED, stored_folder.id, path=stored_folder.folder.path)
                follow_emptied_folder(self._store, stored_folder)
        self._store.records.put(FolderEvents(recorded_until=math.nextafter(self._now, math.inf)))

    def _note_rename(self, folder: int, old: str, new: str) -> None:
        self._result.renamed[old] = new
        self._note_move(Change.FOLDER_RENAMED, folder, old, new)

    def _note_move(self, kind: Change, folder: int, old: str, new: str) -> None:
        """A folder and those below it are one batch."""
        then, now, events = old.split("/"), new.split("/"), self._store.events
        while then and now and then[-1] == now[-1]:
            then, now = then[:-1], now[:-1]
        if (alike := (kind, "/".join(then), "/".join(now))) not in self._folder_batches:
            self._folder_batches[alike] = events.new_batch()
        detail = {"was": old, "path": new}
        events.add(Event(self._folder_batches[alike], self._now, Actor.OWNER, kind, target=folder, detail=detail))

    def _note(self, kind: Change, folder: int, actor: Actor = Actor.OWNER, **detail: str) -> None:
        events = self._store.events
        events.add(Event(events.new_batch(), self._now, actor, kind, target=folder, detail=detail))
