"""Waiting for changes in the inbox with IDLE."""

from collections.abc import Iterator

from imapclient import IMAPClient
from imapclient.exceptions import ProtocolError

from mailaudit.config import Account
from mailaudit.sources.imap import internals
from mailaudit.sources.imap.connection import connect, talking_to


def inbox_events(account: Account) -> Iterator[bool]:
    """Yields at once, and then whether anything happened, at each sign of life. Ends if the server has no IDLE."""
    with connect(account) as client, talking_to(account):
        if not client.has_capability("IDLE"):
            return
        client.select_folder("INBOX", readonly=True)
        yield True
        while True:
            yield _idle(client, min(2 * account.timeout, 600))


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
