"""Reading again what an older reader stored, a part at each sync. A message keeps its number, id and answers."""

import logging
from collections import defaultdict
from collections.abc import Iterator

from mailaudit.errors import FolderError, SourceError
from mailaudit.folders.folder import Key
from mailaudit.mail.message import Message
from mailaudit.progress import Progress
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder
from mailaudit.store.records import UnfinishedUpgrade
from mailaudit.store.upgrade.queued.outdated import completed, differs_for_models, needs_fetching, tidied
from mailaudit.store.upgrade.queued.queues import FetchQueue, Rereads
from mailaudit.sync.allowance import Allowance
from mailaudit.sync.intake import read_fetched
from mailaudit.sync.listings import Listings

log = logging.getLogger(__name__)

EXAMINED_PER_SYNC = 50_000
FETCHED_PER_SYNC = 2_000
HEADERS_PER_SYNC = 10_000
# The rest of a daily limit is kept for new mail.
SHARE_OF_ALLOWANCE = 0.5
_BATCH = 200


def reread(listings: Listings, store: AccountStore, progress: Progress) -> None:
    _examine(store, progress)
    try:
        fetcher = _Refetcher(listings, store, progress)
        fetcher.fetch_messages()
        fetcher.fetch_headers()
    except SourceError as error:
        log.warning("The mail is in sync, but reading some old messages again has to wait: %s", error)
    _queue(store).drop_the_hopeless()
    _queue(store).headers.drop_the_hopeless()
    # The models are built again only once, at the end.
    upgrade = store.records.get(UnfinishedUpgrade)
    texts, headers = upgrade.texts_changed, upgrade.headers_changed
    if (texts or headers) and _queue(store).are_finished():
        with store.records.edit(UnfinishedUpgrade) as upgrade:
            store.messages.outdate_caches()
            upgrade.texts_changed = upgrade.headers_changed = 0
        if texts:
            log.info("This version has read %s stored messages better than the one before.", f"{texts:,}")
        if headers:
            news = "This version has found more in the headers of %s stored messages than the one before."
            log.info(news, f"{headers:,}")


def _queue(store: AccountStore) -> Rereads:
    return Rereads(store.database, store.id)


def _examine(store: AccountStore, progress: Progress) -> None:
    if not (numbers := _queue(store).unexamined(EXAMINED_PER_SYNC)):
        return
    with progress("Checking stored mail", len(numbers)) as advance:
        for start in range(0, len(numbers), 5 * _BATCH):
            batch = numbers[start : start + 5 * _BATCH]
            stored = dict(zip(batch, store.messages.read(batch), strict=True))
            wanted = set(filter(lambda number: needs_fetching(stored[number]), batch))
            with store.transaction():
                _queue(store).want(wanted)
                _replace(store, {number: tidied(item) for number, item in stored.items() if number not in wanted})
            advance(len(batch))


class _Refetcher:
    def __init__(self, listings: Listings, store: AccountStore, progress: Progress) -> None:
        self._listings, self._store, self._progress = listings, store, progress
        self._allowance = Allowance(listings.source, store)

    def fetch_messages(self) -> None:
        store, source = self._store, self._listings.source
        for stored, wanted in self._batches(_queue(store), FETCHED_PER_SYNC, "Reading mail again"):
            found, size = {}, 0
            try:
                stubs = source.stubs_of(stored.folder, stored.uidvalidity, list(wanted))
                for stub, raw in source.fetch(stored.folder, stored.uidvalidity, stubs):
                    size += len(raw)
                    [message] = read_fetched([(stub, raw)])
                    if store.messages.number_of(message.envelope.fingerprint) == wanted[stub.key]:
                        found[wanted[stub.key]] = message
            except FolderError as error:
                self._listings.failures[stored.folder.name] = str(error)
            finally:
                self._allowance.spend(size)
            with store.transaction():
                _replace(store, found)
                _queue(store).headers.done(found)

    def fetch_headers(self) -> None:
        store = self._store
        for stored, wanted in self._batches(_queue(store).headers, HEADERS_PER_SYNC, "Reading headers again"):
            found = {}
            try:
                for key, header in self._listings.source.headers(stored.folder, stored.uidvalidity, list(wanted)):
                    found[wanted[key]] = header
            except FolderError as error:
                self._listings.failures[stored.folder.name] = str(error)
            finally:
                self._allowance.spend(sum(map(len, found.values())))
            _complete(store, found)

    def _batches(self, queue: FetchQueue, most: int, title: str) -> Iterator[tuple[StoredFolder, dict[Key, int]]]:
        """A folder, and the numbers of some of its messages by their keys, for as long as the allowance lasts."""
        if self._allowance.is_spent(SHARE_OF_ALLOWANCE) or not (due := queue.to_fetch(most)):
            return
        by_folder: defaultdict[int, list[tuple[Key, int]]] = defaultdict(list)
        for message, folder, key in due:
            by_folder[folder].append((key, message))
        folders = self._store.folders.ever()
        with self._progress(title, len(due)) as advance:
            for folder, places in by_folder.items():
                for start in range(0, len(places), _BATCH):
                    if self._allowance.is_spent(SHARE_OF_ALLOWANCE):
                        return
                    wanted = dict(places[start : start + _BATCH])
                    # Counted first, so that mail that ends the connection is not asked for for ever.
                    queue.missed(wanted.values())
                    if listed := {key: wanted[key] for key in self._keys(folders[folder]) if key in wanted}:
                        yield folders[folder], listed
                    advance(len(wanted))

    def _keys(self, stored: StoredFolder) -> list[Key]:
        """Empty where the stored keys may name other messages."""
        listing = self._listings.listing(stored.folder)
        if not listing or listing.uidvalidity != stored.uidvalidity or stored.folder.name in self._listings.failures:
            return []
        return listing.keys


def _replace(store: AccountStore, better: dict[int, Message]) -> None:
    changed = 0
    for (number, now), before in zip(better.items(), list(store.messages.read(list(better))), strict=True):
        if (now.envelope, now.text) != (before.envelope, before.text):
            store.messages.replace(number, now)
            changed += now.text != before.text or differs_for_models(before.envelope, now.envelope)
    _queue(store).done(better)
    with store.records.edit(UnfinishedUpgrade) as upgrade:
        upgrade.texts_changed += changed


def _complete(store: AccountStore, headers: dict[int, bytes]) -> None:
    stored = dict(zip(headers, store.messages.envelopes(headers), strict=True))
    better = {number: now for number, before in stored.items() if (now := completed(before, headers[number]))}
    with store.records.edit(UnfinishedUpgrade) as upgrade:
        for number, now in better.items():
            if now != stored[number]:
                store.messages.replace_envelope(number, now)
        _queue(store).headers.done(better)
        upgrade.headers_changed += sum(differs_for_models(stored[number], now) for number, now in better.items())
