"""Waiting for changes over one connection: in the inbox with IDLE, and elsewhere with NOTIFY and by the counts."""

import logging
import time
from collections.abc import Iterator
from contextlib import suppress

from imapclient import IMAPClient

from mailaudit.config import Account
from mailaudit.errors import FolderError, SignInError, SourceError, Throttled
from mailaudit.sources.imap import internals
from mailaudit.sources.imap.connection import connect, talking_to
from mailaudit.sources.imap.source import ImapSource
from mailaudit.sources.outline import LOOK_SECONDS, outline

log = logging.getLogger(__name__)

# A connection that has lasted so long and then ends is no trouble: tokens run out, laptops sleep, servers tidy up.
LASTING_SECONDS = 60
# A drag of many messages comes in pieces, and is one batch only if one sync sees it all.
SETTLE_SECONDS = 5

_NOTIFY = "SET (SELECTED (MessageNew MessageExpunge FlagChange)) (PERSONAL (MessageNew MessageExpunge MailboxName))"
_IN_THE_INBOX = ("EXISTS", "EXPUNGE", "FETCH", "UIDFETCH", "VANISHED")
_ELSEWHERE = ("STATUS", "LIST")


def mailbox_events(account: Account, every: float = LOOK_SECONDS) -> Iterator[bool]:
    """Yields True at once and on each new connection, and whether anything happened at each sign of life."""
    while True:
        began, has_lasted = time.monotonic(), False
        try:
            with connect(account) as client, talking_to(account):
                while True:
                    for has_news in _events(client, account, every):
                        has_lasted = time.monotonic() - began >= LASTING_SECONDS
                        yield has_news
        except SourceError as error:
            if not has_lasted or isinstance(error, SignInError | Throttled):
                raise
            log.debug("Watching over a new connection. %s", error)


def _events(client: IMAPClient, account: Account, every: float) -> Iterator[bool]:
    """Ends when asking for the counts has made a new connection, on which the inbox is not open."""
    source, can_idle, connection = ImapSource(client, account), client.has_capability("IDLE"), client.socket()
    if can_idle:
        client.select_folder("INBOX", readonly=True)
        internals.forget_untagged(client)
        if client.has_capability("NOTIFY"):
            with suppress(FolderError), talking_to(account):
                internals.ask(client, "NOTIFY", _NOTIFY)
    seen = outline(source, account, with_inbox=not can_idle)
    due = latest = time.monotonic() + every
    yield True
    while client.socket() is connection:
        seconds = min(2 * account.timeout, max(0, due - time.monotonic()))
        if can_idle:
            heard = _idle(client, seconds)
            if not heard.isdisjoint(_ELSEWHERE):
                due = min(latest, time.monotonic() + SETTLE_SECONDS)
            yield not heard.isdisjoint(_IN_THE_INBOX)
        else:
            time.sleep(seconds)
        if time.monotonic() >= due:
            before, seen = seen, outline(source, account, with_inbox=not can_idle)
            due = latest = time.monotonic() + every
            yield seen != before


def _idle(client: IMAPClient, seconds: float) -> set[str]:
    """The kinds of response that have come since the last call."""
    tag = internals.start_idle(client)
    if not internals.has_untagged(client, _IN_THE_INBOX + _ELSEWHERE):
        internals.await_data(client, seconds)
    # A dead link looks like a quiet one here. Ending the IDLE needs an answer, which tells them apart.
    internals.end_idle(client, tag)
    return internals.forget_untagged(client)
