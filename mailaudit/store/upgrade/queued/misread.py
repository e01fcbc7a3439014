"""The first sync of mail on disk that an earlier release has read. What only the reader changed, nobody did."""

import logging
from collections import defaultdict

from mailaudit.folders.folder import Folder, Key
from mailaudit.mail.message import Envelope
from mailaudit.sources.local.formats.base import REVISED
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind, StoredAnswer
from mailaudit.store.mirror import LocationChange
from mailaudit.sync.listings import Listings

log = logging.getLogger(__name__)


class MisreadFiles:
    def __init__(self, listings: Listings, store: AccountStore, now: float) -> None:
        self._listings, self._store, self._now = listings, store, now

    def had_overlooked(self, folder: Folder) -> bool:
        """Whether a folder that is new to the store was there all along."""
        listing = self._listings.listing(folder)
        return bool(listing and any(map(_is_revised, listing.keys)))

    def forget_garbage(self) -> None:
        """Before the fetch. Compressed and UTF-16 files were stored without headers, under the keys they still have."""
        store = self._store
        numbers = sorted({message for message, _ in store.mirror.placements()})
        with store.transaction():
            for number, envelope in zip(numbers, store.messages.envelopes(numbers), strict=True):
                for folder, key in store.mirror.places(number) if _is_garbage(envelope) else ():
                    store.mirror.unlink(folder, [key], self._now)
                    store.folders.distrust([folder])

    def settle(self) -> None:
        """After the fetch, and before what came and went is taken for the owner's doing."""
        store = self._store
        with store.transaction():
            departures, arrivals = (
                [one for one in side if one.event is None] for side in store.mirror.location_changes()
            )
            garbled = {one.folder for one in departures if _is_garbage(self._envelope(one))}
            revised = [
                one
                for one in arrivals
                if (one.is_new and one.folder in garbled)
                or any(map(_is_revised, store.mirror.keys_of(one.message, one.folder)))
            ]
            self._carry_answers(departures, revised)
            touched = garbled | {one.folder for one in revised}
            really_came = {one.message for one in set(arrivals).difference(revised)}
            refiled = {one.message for one in revised}
            for one in revised:
                store.mirror.account_for(one.message, None, one.folder)
            for one in departures:
                if one.message not in really_came and (one.folder in touched or one.message in refiled):
                    store.mirror.account_for(one.message, one.folder, None)
            for folder in {one.folder for one in departures if one.message in refiled} - self._present():
                store.folders.is_back(folder)  # without a time of vanishing, its end is no event

    def _carry_answers(self, departures: list[LocationChange], revised: list[LocationChange]) -> None:
        """A message that was cut wrongly has another fingerprint now, and the same headers."""
        store, now_is = self._store, self._store.folders.successors()
        if not (revised and (keeps := store.answers.keeps())):
            return
        came = defaultdict(list)
        for one in revised:
            envelope = self._envelope(one)
            came[_headers(envelope)].append((one.folder, envelope.fingerprint))
        given, carried, split = set(keeps), [], set()
        for one in departures:
            envelope, old = self._envelope(one), now_is[one.folder]
            for folder, fingerprint in came[_headers(envelope)]:
                split |= {old} - {folder}
                if StoredAnswer(old, AnswerKind.MESSAGE, envelope.fingerprint) in given:
                    carried.append(StoredAnswer(folder, AnswerKind.MESSAGE, fingerprint))
                if StoredAnswer(old, AnswerKind.SENDER, sender := envelope.sender or envelope.sender_name) in given:
                    carried.append(StoredAnswer(folder, AnswerKind.SENDER, sender))
        store.answers.keep(carried, self._now)
        for folder in sorted((split - self._present()) & {id_ for one in keeps for id_ in (one.folder, one.subject)}):
            has_pairs = any(one.kind == AnswerKind.PAIR and folder in (one.folder, one.subject) for one in keeps)
            log.warning(
                "The mail of %s is now read as other folders. Your answers on messages and senders went with it.%s",
                store.folders.get(folder).path,
                " Those on pairs of folders no longer apply; give them again." * has_pairs,
            )

    def _present(self) -> set[int]:
        return {one.id for one in self._store.folders.present()}

    def _envelope(self, change: LocationChange) -> Envelope:
        return self._store.messages.envelopes([change.message])[0]


def _is_revised(key: Key) -> bool:
    return isinstance(key, bytes) and key.startswith(REVISED)


def _is_garbage(envelope: Envelope) -> bool:
    return not any(_headers(envelope))


def _headers(envelope: Envelope) -> tuple[str, ...]:
    return envelope.message_id, envelope.sender, envelope.subject
