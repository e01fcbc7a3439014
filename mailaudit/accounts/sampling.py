"""Whose mail a mailbox holds, told from a few of its messages."""

from contextlib import suppress

from mailaudit.config import Account
from mailaudit.errors import FolderError
from mailaudit.mail.reader import read_message
from mailaudit.sources.base import Source
from mailaudit.store.account import AccountStore

SAMPLED_MESSAGES, SAMPLED_FOLDERS = 5, 8


def holds_the_mail_of(source: Source, store: AccountStore, account: Account) -> bool:
    listed = {folder.path: folder for folder in source.folders() if not account.excludes(folder.path)}
    shared = [stored for stored in store.folders.present() if stored.folder.path in listed]
    are_known: list[bool] = []
    for stored in sorted(shared, key=lambda stored: -store.mirror.size_of(stored.id))[:SAMPLED_FOLDERS]:
        with suppress(FolderError):
            listing, keys = source.listing(folder := listed[stored.folder.path]), set(store.mirror.keys(stored.id))
            # Mail that has come since tells nothing.
            sample = [key for key in listing.keys if key in keys] or list(listing.keys)[::-1] * bool(keys)
            stubs = source.stubs_of(folder, listing.uidvalidity, sample[:SAMPLED_MESSAGES])
            unrecognised = [stub for stub in stubs if not store.messages.recognise(stub.hint)]
            are_known += [True] * (len(stubs) - len(unrecognised))
            for _, raw in source.fetch(folder, listing.uidvalidity, unrecognised) if unrecognised else ():
                with suppress(Exception):  # the parsers raise all kinds
                    are_known.append(bool(store.messages.number_of(read_message(raw).envelope.fingerprint)))
    return 2 * sum(are_known) > len(are_known)
