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
                [change for change in side if change.event is None] for side in store.mirror.location_changes()
            )
            garbled = {change.folder for change in departures if _is_garbage(self._envelope(change))}
            revised = [
                change
                for change in arrivals
                if (change.is_new and change.folder in garbled)
                or any(map(_is_revised, store.mirror.keys_of(change.message, change.folder)))
            ]
            self._carry_answers(departures, revised)
            touched = garbled | {change.folder for change in revised}
            really_came = {change.message for change in set(arrivals).difference(revised)}
            refiled = {change.message for change in revised}
            for other_change in revised:
                store.mirror.account_for(other_change.message, None, other_change.folder)
            for departure in departures:
                if departure.message not in really_came and (
                    departure.folder in touched or departure.message in refiled
                ):
                    store.mirror.account_for(departure.message, departure.folder, None)
            for folder in {change.folder for change in departures if change.message in refiled} - self._present():
                store.folders.is_back(folder)  # without a time of vanishing, its end is no event

    def _carry_answers(self, departures: list[LocationChange], revised: list[LocationChange]) -> None:
        """A message that was cut wrongly has another fingerprint now, and the same headers."""
        store, now_is = self._store, self._store.folders.successors()
        if not (revised and (keeps := store.answers.keeps())):
            return
        came = defaultdict(list)
        for change in revised:
            envelope = self._envelope(change)
            came[_headers(envelope)].append((change.folder, envelope.fingerprint))
        given, carried, split = set(keeps), [], set()
        for other_change in departures:
            envelope, old = self._envelope(other_change), now_is[other_change.folder]
            for folder, fingerprint in came[_headers(envelope)]:
                split |= {old} - {folder}
                if StoredAnswer(old, AnswerKind.MESSAGE, envelope.fingerprint) in given:
                    carried.append(StoredAnswer(folder, AnswerKind.MESSAGE, fingerprint))
                if StoredAnswer(old, AnswerKind.SENDER, sender := envelope.sender or envelope.sender_name) in given:
                    carried.append(StoredAnswer(folder, AnswerKind.SENDER, sender))
        store.answers.keep(carried, self._now)
        for folder in sorted(
            (split - self._present()) & {id_ for answer in keeps for id_ in (answer.folder, answer.subject)}
        ):
            has_pairs = any(
                answer.kind == AnswerKind.PAIR and folder in (answer.folder, answer.subject) for answer in keeps
            )
            log.warning(
                "The mail of %s is now read as other folders. Your answers on messages and senders went with it.%s",
                store.folders.get(folder).path,
                " Those on pairs of folders no longer apply; give them again." * has_pairs,
            )

    def _present(self) -> set[int]:
        return {folder.id for folder in self._store.folders.present()}

    def _envelope(self, change: LocationChange) -> Envelope:
        return self._store.messages.envelopes([change.message])[0]


def _is_revised(key: Key) -> bool:
    return isinstance(key, bytes) and key.startswith(REVISED)


def _is_garbage(envelope: Envelope) -> bool:
    return not any(_headers(envelope))


def _headers(envelope: Envelope) -> tuple[str, ...]:
    return envelope.message_id, envelope.sender, envelope.subject
