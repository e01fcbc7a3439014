"""Which messages no job may choose to move: sort, organise and filing by itself all ask here."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

from mailaudit.accounts.labels import Labels
from mailaudit.findings.last_word import said_to_stay
from mailaudit.folders.folder import Key
from mailaudit.sources.base import Source
from mailaudit.store.account import AccountStore

NEW_SECONDS = 7 * 86400


@dataclass(frozen=True)
class Stays:
    reasons: dict[int, str]  # by message
    unread: set[int]


def what_stays(
    source: Source, store: AccountStore, labels: Labels, places: Mapping[int, int], now: float | None
) -> Stays:
    """places: by message, the folder that it would be taken from. now: None if new unread mail may go too."""
    keys: defaultdict[int, dict[Key, int]] = defaultdict(dict)
    for message, folder in places.items():
        keys[folder] |= dict.fromkeys(store.mirror.keys_of(message, folder), message)
    folders, flagged, unread = store.folders.ever(), set(), set()
    for folder, messages in keys.items():
        stored = folders[folder]
        for key, flags in source.flags(stored.folder, stored.uidvalidity, list(messages)).items() if messages else ():
            flagged |= {messages[key]} if flags.flagged else set()
            unread |= set() if flags.seen else {messages[key]}
    waiting = [message for message in unread if places[message] in labels.inboxes]
    new = [
        message
        for message, envelope in zip(waiting, store.messages.envelopes(waiting), strict=True)
        if now and now - (envelope.sent or now) < NEW_SECONDS
    ]
    reasons = dict.fromkeys(new, "it is unread, and less than a week old") | dict.fromkeys(flagged, "you flagged it")
    return Stays(reasons | said_to_stay(store, labels, places), unread)
