"""Waiting for changes over one connection: in the inbox with IDLE, and in the other folders by their counts."""

import time
from collections.abc import Iterator

from imapclient import IMAPClient
from imapclient.exceptions import ProtocolError

from mailaudit.config import Account
from mailaudit.sources.imap import internals
from mailaudit.sources.imap.connection import connect, talking_to
from mailaudit.sources.imap.source import ImapSource
from mailaudit.sources.outline import LOOK_SECONDS, outline


def mailbox_events(account: Account, every: float = LOOK_SECONDS) -> Iterator[bool]:
    """Yields at once, and then whether anything happened, at each sign of life."""
    with connect(account) as client, talking_to(account):
        source, can_idle = ImapSource(client, account), client.has_capability("IDLE")
        if can_idle:
            client.select_folder("INBOX", readonly=True)
        seen, due = outline(source, account, with_inbox=not can_idle), time.monotonic() + every
        yield True
        while True:
            seconds = min(2 * account.timeout, max(0, due - time.monotonic()))
            if can_idle:
                yield _idle(client, seconds)
            else:
                time.sleep(seconds)
            if time.monotonic() >= due:
                before, seen, due = seen, outline(source, account, with_inbox=not can_idle), time.monotonic() + every
                yield seen != before


def _idle(client: IMAPClient, seconds: float) -> bool:
    tag = internals.start_idle(client)
    try:
        has_news = _has_news(client) or any(event[:1] != (b"OK",) for event in client.idle_check(seconds))
    except ProtocolError:
        has_news = True
    # A dead link looks like a quiet one here. Ending the IDLE needs an answer, which tells them apart.
    internals.end_idle(client, tag)
    return has_news or _has_news(client)


def _has_news(client: IMAPClient) -> bool:
    return internals.has_untagged(client, ("EXISTS", "EXPUNGE", "FETCH", "VANISHED"))
