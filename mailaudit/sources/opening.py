"""Which source an account's settings stand for. A new kind is added here."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mailaudit.config import Account
from mailaudit.errors import UsageError
from mailaudit.sources.base import Mover, Source
from mailaudit.sources.imap.connection import connect
from mailaudit.sources.imap.mover import ImapMover
from mailaudit.sources.imap.source import ImapSource
from mailaudit.sources.local.layout import accounts_in
from mailaudit.sources.local.mover import MaildirMover
from mailaudit.sources.local.source import LocalSource


@contextmanager
def open_source(account: Account, takeouts: dict[str, list[str]]) -> Iterator[Source]:
    """takeouts: the folders of Takeout files as they were last seen. It is brought up to date."""
    if account.mailbox:
        yield LocalSource(account.mailbox, takeouts)
        return
    with connect(account) as client:
        yield ImapSource(client, account)


@contextmanager
def open_mover(account: Account) -> Iterator[Mover]:
    if account.mailbox:
        yield MaildirMover(account.mailbox)
        return
    with connect(account) as client:
        yield ImapMover(client, account)


def profile_parts(root: Path) -> list[Path]:
    """A Thunderbird profile or Apple Mail's store holds several accounts."""
    return list(filter(_holds_mail, accounts_in(root)))


def _holds_mail(path: Path) -> bool:
    try:
        LocalSource(path)
    except UsageError:
        return False
    return True
