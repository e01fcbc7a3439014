"""Audits, builds and plans read all the mail, which takes long. They take turns, and hold up no sync and no move."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from mailaudit.store.account import AccountStore

log = logging.getLogger(__name__)

T = TypeVar("T")
# For the sync that waits to remove the caches.
_GIVING_WAY_SECONDS = 0.3


class MailIsGone(Exception):
    """A sync has erased mail that was being read."""


def beside_the_sync(store: AccountStore, job: Callable[[], T]) -> T:
    """It begins again if mail was forgotten meanwhile, or if it failed while messages or folders went away."""
    while True:
        # A sync that is under way may need the caches to forget mail, so it ends first.
        with store.locked():
            pass
        with store.learning():
            reading, before = store.messages.reading(), _losses(store)
            try:
                result = job()
                check_nothing_is_forgotten(store, reading)
                return result
            except Exception:
                if (reading, before) == (store.messages.reading(), _losses(store)):
                    raise
        log.debug("The mailbox has changed under this work, which begins again.")
        time.sleep(_GIVING_WAY_SECONDS)


def check_nothing_is_forgotten(store: AccountStore, reading: int) -> None:
    """In the transaction that stores what may quote mail. reading: as it was when the work began."""
    if store.messages.reading() != reading:
        raise MailIsGone


def _losses(store: AccountStore) -> tuple[int, list[tuple[int, str]]]:
    return store.messages.count_erased(), [(stored.id, stored.folder.path) for stored in store.folders.present()]
