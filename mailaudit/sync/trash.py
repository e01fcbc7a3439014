"""The trash and junk folders. Only the headers of their new mail are read, and only a regular sender's are stored.

The headers also tell which known message has been deleted, so that it can be brought back.
"""

import logging
import zlib
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from mailaudit.config import Account, caseless
from mailaudit.errors import FolderError
from mailaudit.folders.folder import Folder, FolderStatus, Key, Listing
from mailaudit.folders.names import TRASH_USES, is_inside_its_use, levels_of, system_use, without_root
from mailaudit.folders.uses import as_it_would_be
from mailaudit.mail.message import Envelope, Message
from mailaudit.mishaps.context import MishapContext
from mailaudit.mishaps.filters import is_regular
from mailaudit.sources.base import Source
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind
from mailaudit.store.folders import StoredFolder
from mailaudit.sync.listings import Listings
from mailaudit.sync.records import ListedFolders, SeenTrash, TrashKeys, TrashStatus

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


def trash_named(source: Source, store: AccountStore, account: Account, path: str) -> StoredFolder | None:
    """The trash or junk folder that the owner means by this, as the target of a move."""
    followed = {stored.folder for stored in store.folders.present()}
    for folder in trash_among((folder for folder in source.folders() if folder not in followed), account):
        if caseless(path.strip("/ ")) in (caseless(folder.path), caseless(without_root(folder.path))):
            return _row_of(store, folder) or StoredFolder(store.folders.add(folder, 0, is_trash=True), folder)
    return None


def read_trash_again(store: AccountStore) -> None:
    """The next sync looks for deleted mail among all that is there, and not only among the new."""
    with store.records.edit(SeenTrash) as seen:
        seen.statuses = {}


def _row_of(store: AccountStore, folder: Folder) -> StoredFolder | None:
    return next((row for row in store.folders.trash() if row.folder == folder), None)


class TrashFolders:
    """Also the folders inside them, where only known mail is looked for."""

    def __init__(self, listings: Listings, store: AccountStore, account: Account, now: float) -> None:
        self._listings, self._store, self._account, self._now = listings, store, account, now
        self._listed_before = store.records.get(ListedFolders).paths
        self.up_to_date: set[int] = set()
        self.origins: list[str] = []  # of each message that is newly stored

    def retire_all_but(self, trash_folders: Sequence[Folder]) -> None:
        store, paths = self._store, {folder.path for folder in trash_folders}
        uses = {folder.path: folder.special_use for folder in trash_among(trash_folders, self._account)}
        statuses = store.records.get(SeenTrash).statuses
        store.records.put(SeenTrash(uses, {path: status for path, status in statuses.items() if path in paths}))
        if retired := [row for row in store.folders.trash() if row.folder not in trash_folders]:
            with store.transaction():
                for row in retired:
                    self._keep_only(row, set())
                    store.trashed.forget_departures(row.id)
                    store.folders.vanish(row.id, 0, 0)
            store.traces.empty_the_log()

    def catch_up(self, trash_folders: Sequence[Folder]) -> None:
        """After the other folders, so that what the owner has deleted is known."""
        for folder in trash_folders:
            try:
                self._catch_up(folder)
            except FolderError as error:
                log.debug("Could not look into %s: %s", folder.path, error)

    def path_of(self, gone: StoredFolder, trash_folders: Sequence[Folder]) -> str | None:
        """Where a folder that has vanished lies in the trash. Two must agree: its mark, its name, and being new."""

        def signs(folder: Folder) -> tuple[bool, bool, bool]:
            status, name = self._listings.status(folder), levels_of(gone.folder.path)[-1]
            has_its_mark = bool(status and status.mark and status.mark == gone.status.mark)
            return levels_of(folder.path)[-1] == name, has_its_mark, self._is_new(folder)

        found = [(signs(folder), folder.path) for folder in trash_folders if is_inside_its_use(folder)]
        return max(((sum(agreed), agreed, path) for agreed, path in found if sum(agreed) > 1), default=(None,))[-1]

    def _is_new(self, folder: Folder) -> bool:
        return self._listed_before is not None and folder.path not in self._listed_before

    def _catch_up(self, folder: Folder) -> None:
        store, status = self._store, self._listings.status(folder)
        seen = store.records.get(SeenTrash)
        token, mark, uidnext = seen.statuses.get(folder.path, TrashStatus())
        if not status:
            return
        row, is_unseen = _row_of(store, folder), status.mark != mark
        # The client may have made it for this very deletion.
        is_searched = is_unseen and bool(row or self._is_new(folder) or store.trashed.count_missing())
        # On a server it is not opened before it has new mail.
        unopened = status.uidnext and not (row or is_searched) and (is_unseen or status.uidnext == uidnext)
        reached = TrashStatus(status.token, status.mark, status.uidnext)
        if not (unopened or (status.token and status.token == token)):
            if not (listing := self._listings.listing(folder)):
                return
            most = MOST_NEW + store.trashed.count_missing()
            if is_unseen:
                new, later = listing.keys[:most] if is_searched else [], []
            else:
                keys = self._new_keys(folder, listing, uidnext)
                new, later = keys[-most:], keys[:-most]
            found = _envelopes(self._listings.source, folder, listing.uidvalidity, new)
            with store.transaction():
                row = self._take(folder, row, listing, found, only_known=is_unseen or is_inside_its_use(folder))
                if not status.uidnext:
                    with store.records.edit(TrashKeys) as read:
                        read.checksums[folder.path] = sorted(map(_digest, set(listing.keys) - set(later)))
            if later:
                reached = TrashStatus("", status.mark, status.uidnext and int(later[-1]))
        seen.statuses[folder.path] = reached
        store.records.put(seen)
        self.up_to_date |= {row.id} if row else set()

    def _new_keys(self, folder: Folder, listing: Listing, uidnext: int) -> list[Key]:
        """The newest first."""
        if uidnext:
            return [key for key in listing.keys if int(key) >= uidnext]
        seen = set(self._store.records.get(TrashKeys).checksums.get(folder.path, ()))
        return [key for key in listing.keys if _digest(key) not in seen]

    def _take(
        self,
        folder: Folder,
        row: StoredFolder | None,
        listing: Listing,
        found: dict[Key, Envelope],
        *,
        only_known: bool,
    ) -> StoredFolder | None:
        store, awaited, taken = self._store, set(), set()
        if row:
            self._keep_only(row, set(listing.keys) if listing.uidvalidity == row.uidvalidity else set())
            taken = store.mirror.keys(row.id) | store.trashed.keys(row.id)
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
            if key in taken:
                continue
            if message := self._recognise(envelope, awaited):
                row = row or StoredFolder(store.folders.add(folder, 0, is_trash=True), folder)
                store.trashed.add(row.id, key, message)
                if message in awaited:
                    store.mirror.link(row.id, key, message, self._now)
                continue
            if only_known:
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

    def _recognise(self, envelope: Envelope, awaited: Container[int | None]) -> int | None:
        """Before it is moved, the mover checks that this was right."""
        store = self._store
        known = store.messages.with_the_headers_of(envelope)
        return max(
            known,
            key=lambda number: (
                number in awaited,
                not store.trashed.places(number),
                bool(store.trashed.left(number)),
            ),
            default=None,
        )

    def _keep_only(self, row: StoredFolder, still_there: set[Key]) -> None:
        """Mail that was only ever known by its headers leaves no trace."""
        store = self._store
        store.trashed.drop(row.id, store.trashed.keys(row.id) - still_there)
        keys = store.mirror.keys(row.id) - still_there
        messages = store.mirror.messages_at(row.id, keys)
        store.mirror.unlink(row.id, keys, self._now)
        store.messages.drop(
            number for number in messages if not (_is_whole(store, number) or store.mirror.places(number))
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
        by_key = {
            key: message
            for message in wanted
            for key in store.mirror.keys_of(message, row.id)
            if not _is_whole(store, message)
        }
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


def _is_whole(store: AccountStore, message: int) -> bool:
    """Whether it has been in a folder that is fetched."""
    fingerprint = store.messages.envelopes([message])[0].fingerprint
    return bool(store.trashed.left(message) or store.events.moves_of(fingerprint))


def _envelopes(source: Source, folder: Folder, uidvalidity: int, keys: Sequence[Key]) -> dict[Key, Envelope]:
    if not keys:
        return {}
    from mailaudit.mail.reader import read_message  # noqa: PLC0415 (an idle sync reads no mail)

    return {key: read_message(header).envelope for key, header in source.headers(folder, uidvalidity, keys)}


def _digest(key: Key) -> int:
    return zlib.crc32(ascii(key).encode())
