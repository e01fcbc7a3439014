"""The trash and junk folders. Only the headers of their new mail are read, and only a regular sender's are stored."""

import logging
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from mailaudit.config import Account
from mailaudit.errors import FolderError
from mailaudit.folders.folder import Folder, FolderStatus, Key, Listing
from mailaudit.folders.names import TRASH_USES, is_inside_its_use, system_use
from mailaudit.folders.uses import as_it_would_be
from mailaudit.mail.message import Envelope, Message
from mailaudit.mishaps.context import MishapContext
from mailaudit.mishaps.filters import is_regular
from mailaudit.sources.base import Source
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind
from mailaudit.store.folders import StoredFolder
from mailaudit.sync.listings import Listings
from mailaudit.sync.records import SeenTrash, TrashKeys, TrashStatus

log = logging.getLogger(__name__)

MOST_NEW = 2000


def trash_among(unfetched: Iterable[Folder], account: Account) -> list[Folder]:
    """A folder that was deleted into the trash is none."""
    trashed = (folder for folder in unfetched if system_use(folder) in TRASH_USES)
    return [folder for folder in trashed if not (account.excludes(folder.path) or is_inside_its_use(folder))]


def new_folder(store: AccountStore, path: str) -> Folder:
    """With the use that it would have, by the last sync: nothing in a path need say that it lies in the trash."""
    trash_folders = [Folder(b"", *listed) for listed in store.records.get(SeenTrash).special_uses.items()]
    return as_it_would_be(path, [*trash_folders, *(folder.folder for folder in store.folders.present())])


class TrashFolders:
    def __init__(self, listings: Listings, store: AccountStore, account: Account, now: float) -> None:
        self._listings, self._store, self._account, self._now = listings, store, account, now
        self.up_to_date: set[int] = set()
        self.origins: list[str] = []  # of each message that is newly stored

    def retire_all_but(self, trash_folders: Sequence[Folder]) -> None:
        uses = {folder.path: folder.special_use for folder in trash_folders}
        self._store.records.put(replace(self._store.records.get(SeenTrash), special_uses=uses))
        if retired := [row for row in self._store.folders.trash() if row.folder not in trash_folders]:
            with self._store.transaction():
                for row in retired:
                    self._unlink(row, self._store.mirror.keys(row.id))
                    self._store.folders.vanish(row.id, 0, 0)
            self._store.traces.empty_the_log()

    def catch_up(self, trash_folders: Sequence[Folder]) -> None:
        """After the other folders, so that what the owner has deleted is known."""
        for folder in trash_folders:
            try:
                self._catch_up(folder)
            except FolderError as error:
                log.debug("Could not look into %s: %s", folder.path, error)

    def _catch_up(self, folder: Folder) -> None:
        store, status = self._store, self._listings.status(folder)
        seen = store.records.get(SeenTrash)
        token, mark, uidnext = seen.statuses.get(folder.path, TrashStatus())
        if not status:
            return
        row = next((stored_folder for stored_folder in store.folders.trash() if stored_folder.folder == folder), None)
        # On a server it is not opened before it has new mail.
        unopened = status.uidnext and not row and (status.mark != mark or status.uidnext == uidnext)
        if not (unopened or (status.token and status.token == token)):
            if not (listing := self._listings.listing(folder)):
                return
            new = self._new_keys(folder, listing, uidnext if status.mark == mark else None)[:MOST_NEW]
            found = _envelopes(self._listings.source, folder, listing.uidvalidity, new)
            with store.transaction():
                row = self._take(folder, row, listing, found)
                if not status.uidnext:
                    with store.records.edit(TrashKeys) as keys:
                        keys.checksums[folder.path] = [_digest(key) for key in listing.keys]
        seen.statuses[folder.path] = TrashStatus(status.token, status.mark, status.uidnext)
        store.records.put(seen)
        self.up_to_date |= {row.id} if row else set()

    def _new_keys(self, folder: Folder, listing: Listing, uidnext: int | None) -> list[Key]:
        """uidnext: None if the folder has not been seen before."""
        if uidnext is None:
            return []
        if uidnext:
            return [key for key in listing.keys if int(key) >= uidnext]
        seen = set(self._store.records.get(TrashKeys).checksums.get(folder.path, ()))
        return [key for key in listing.keys if _digest(key) not in seen]

    def _take(
        self, folder: Folder, row: StoredFolder | None, listing: Listing, found: dict[Key, Envelope]
    ) -> StoredFolder | None:
        store, awaited = self._store, set()
        if row:
            still_there = set(listing.keys) if listing.uidvalidity == row.uidvalidity else set()
            self._unlink(row, store.mirror.keys(row.id) - still_there)
            awaited = {
                store.messages.number_of(transfer.event.fingerprint)
                for transfer in store.transfers.open()
                if transfer.event.target == row.id
            }
        meant = {
            what for there, kind, what in store.answers.rules() if row and (there, kind) == (row.id, AnswerKind.SENDER)
        }
        regular: dict[str, bool] = dict.fromkeys([*meant, ""], False)
        for key, envelope in found.items():
            if known := store.messages.with_the_headers_of(envelope):
                # The owner has deleted it, unless this is the undoing of a rescue.
                if row and (message := next((number for number in known if number in awaited), None)):
                    store.mirror.link(row.id, key, message, self._now)
                continue
            if envelope.origin not in regular:
                regular[envelope.origin] = self._is_regular(envelope.origin)
            if regular[envelope.origin]:
                row = row or StoredFolder(store.folders.add(folder, 0, is_trash=True), folder)
                dated = replace(envelope, sent=min(envelope.sent or self._now, self._now))
                store.mirror.link(row.id, key, store.messages.add(Message(dated), None)[0], None)
                self.origins.append(envelope.origin)
        if row:
            store.folders.seen(row.id, listing.uidvalidity, FolderStatus())
        return row

    def _unlink(self, row: StoredFolder, keys: set[Key]) -> None:
        """Mail that was only ever known by its headers leaves no trace."""
        store = self._store
        messages = store.mirror.messages_at(row.id, keys)
        store.mirror.unlink(row.id, keys, self._now)
        envelopes = zip(messages, store.messages.envelopes(messages), strict=True)
        store.messages.drop(
            number
            for number, envelope in envelopes
            if not (store.events.moves_of(envelope.fingerprint) or store.mirror.places(number))
        )

    def _is_regular(self, origin: str) -> bool:
        return is_regular(self._context, origin)

    @cached_property
    def _context(self) -> MishapContext:
        return MishapContext(self._store, self._account, self._now)


def read_in_full(source: Source, store: AccountStore, messages: Iterable[int]) -> dict[int, int]:
    """For mail that is to leave the trash or junk. With its text it has another fingerprint. Returns new numbers."""
    from mailaudit.mail.reader import read_message  # noqa: PLC0415 (an idle sync reads no mail)

    wanted, numbers = set(messages), {}
    for row in store.folders.trash():
        by_key = {key: message for message in wanted for key in store.mirror.keys_of(message, row.id)}
        if not by_key or source.listing(row.folder).uidvalidity != row.uidvalidity:
            continue
        for stub, raw in source.fetch(
            row.folder, row.uidvalidity, source.stubs_of(row.folder, row.uidvalidity, list(by_key))
        ):
            with store.transaction():
                old = by_key[stub.key]
                new = numbers[old] = store.messages.add(read_message(raw), stub.hint)[0]
                store.mirror.link(row.id, stub.key, new, None)
                store.mishaps.hand_over(old, new)
                store.messages.drop({old} - {new})
    return numbers


def _envelopes(source: Source, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> dict[Key, Envelope]:
    if not keys:
        return {}
    from mailaudit.mail.reader import read_message  # noqa: PLC0415 (an idle sync reads no mail)

    return {key: read_message(header).envelope for key, header in source.headers(folder, uidvalidity, keys)}


def _digest(key: Key) -> int:
    return zlib.crc32(ascii(key).encode())
