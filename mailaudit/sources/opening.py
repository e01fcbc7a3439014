"""Which source an account's settings stand for. A new kind is added here."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from imapclient import IMAPClient

from mailaudit.config import Account
from mailaudit.errors import UsageError
from mailaudit.sources.base import Mover, Source
from mailaudit.sources.imap.connection import connect
from mailaudit.sources.imap.kept import KeptConnection
from mailaudit.sources.imap.mover import ImapMover
from mailaudit.sources.imap.source import ImapSource
from mailaudit.sources.local.layout import accounts_in
from mailaudit.sources.local.mover import MaildirMover
from mailaudit.sources.local.source import LocalSource


@contextmanager
def open_source(
    account: Account, takeouts: dict[str, list[str]], kept: KeptConnection | None = None
) -> Iterator[Source]:
    """takeouts: the folders of Takeout files as they were last seen. It is brought up to date."""
    if account.mailbox:
        yield LocalSource(account.mailbox, takeouts)
        return
    with _connected(account, kept) as client:
        yield ImapSource(client, account)


@contextmanager
def open_mover(account: Account, kept: KeptConnection | None = None) -> Iterator[Mover]:
    if account.mailbox:
        yield MaildirMover(account.mailbox)
        return
    with _connected(account, kept) as client:
        yield ImapMover(client, account)


def _connected(account: Account, kept: KeptConnection | None) -> AbstractContextManager[IMAPClient]:
    # One account's work may open another, as to deliver the digest there.
    return kept.borrow() if kept and kept.account == account else connect(account)


def profile_parts(root: Path) -> list[Path]:
    """A Thunderbird profile or Apple Mail's store holds several accounts."""
    return list(filter(_holds_mail, accounts_in(root)))


def _holds_mail(path: Path) -> bool:
    try:
        LocalSource(path)
    except UsageError:
        return False
    return True
