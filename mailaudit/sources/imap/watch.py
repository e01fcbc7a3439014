"""Waiting for changes in the inbox with IDLE."""

from collections.abc import Iterator

from mailaudit.config import Account
from mailaudit.sources.imap.connection import connect, talking_to


def inbox_events(account: Account) -> Iterator[bool]:
    """Yields at once, and then whether anything happened, at each sign of life. Ends if the server has no IDLE."""
    with connect(account) as client, talking_to(account):
        if not client.has_capability("IDLE"):
            return
        client.select_folder("INBOX", readonly=True)
        yield True
        while True:
            client.idle()
            # A dead link looks like a quiet one here. Ending the IDLE needs an answer, which tells them apart.
            events = client.idle_check(min(2 * account.timeout, 600))
            events += client.idle_done()[1]
            yield any(event[:1] != (b"OK",) for event in events)
