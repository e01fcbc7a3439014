"""Which accounts a call is about, and where their state is."""

import logging
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mailaudit.accounts.records import ConfiguredIn, TakeoutFolders
from mailaudit.config import Account, Config, Embedding, path_as_name
from mailaudit.errors import UsageError
from mailaudit.progress import Progress, no_progress
from mailaudit.sources import opening
from mailaudit.sources.base import Mover, Source
from mailaudit.sources.opening import profile_parts
from mailaudit.store.account import AccountStore, Clock, open_account, system_clock
from mailaudit.store.database import open_database
from mailaudit.store.matching import StoredAccount, find, may_be
from mailaudit.store.register import Register, stored_accounts

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Workspace:
    """One account, as a job sees it."""

    name: str
    account: Account
    state: Path
    progress: Progress = no_progress
    embedding: Embedding = field(default_factory=Embedding)
    config_file: Path | None = None
    twins: tuple[str, ...] = ()  # the other labels that the configuration gives the same mailbox
    # The stored accounts that the configuration does not name. An account that seems new may be one of them.
    unclaimed: tuple[StoredAccount, ...] = field(default=(), compare=False)
    clock: Clock = system_clock
    open_source: Callable[[Account, dict[str, list[str]]], AbstractContextManager[Source]] = opening.open_source
    open_mover: Callable[[Account], AbstractContextManager[Mover]] = opening.open_mover

    @contextmanager
    def store(self) -> Iterator[AccountStore]:
        with open_account(self.state, self.name, self.progress, self.account.source, self.clock) as store:
            if self.config_file and self.account.mailbox and not store.records.get(ConfiguredIn).file:
                store.records.put(ConfiguredIn(str(self.config_file)))
            yield store

    def is_known(self) -> bool:
        """Whether the state has anything of this account. Creates no state."""
        return self.stored() is not None

    def stored(self) -> StoredAccount | None:
        return find(stored_accounts(self.state, self.progress), self.name, self.account.source)

    @contextmanager
    def source(self) -> Iterator[Source]:
        self._check_is_apart_from_the_state()
        with self._takeouts() as takeouts, self.open_source(self.account, takeouts) as source:
            yield self._recognising(source)

    def _recognising(self, source: Source) -> Source:
        """Where neither its source nor its label leads to a stored account, its mail may."""
        candidates = [former for former in self.unclaimed if may_be(former, self.name, self.account.source)]
        if candidates and not ((own := self.stored()) and not own.is_empty):
            from mailaudit.accounts.sampling import holds_the_mail_of  # noqa: PLC0415 (the reader of mail)

            with open_database(self.state) as database:
                register = Register(database)
                for former in (former for former in reversed(register.accounts()) if former in candidates):
                    if holds_the_mail_of(source, AccountStore(database, former.name), self.account):
                        log.info(
                            "%s holds the mail that was stored as %s, and carries on there.", self.name, former.name
                        )
                        register.adopt(former, self.name, self.account.source)
                        break
        return source

    @contextmanager
    def _takeouts(self) -> Iterator[dict[str, list[str]]]:
        before = {}
        if self.account.mailbox and self.is_known():
            with self.store() as store:
                before = store.records.get(TakeoutFolders).by_file
        after = dict(before)
        yield after
        if after != before and self.is_known():
            with self.store() as store:
                store.records.put(TakeoutFolders(after))

    def check_takes_changes(self) -> None:
        if not self.account.takes_changes:
            raise UsageError(
                "mailaudit never writes to mail on disk, unless it is a Maildir whose account has `writable = true`. "
                "Set that, or move the message in your mail client."
            )

    @contextmanager
    def mover(self) -> Iterator[Mover]:
        """The only way to change mail."""
        self.check_takes_changes()
        self._check_is_apart_from_the_state()
        with self.open_mover(self.account) as mover:
            yield mover

    def _check_is_apart_from_the_state(self) -> None:
        if (mailbox := self.account.mailbox) and self.state.resolve().is_relative_to(mailbox.resolve()):
            raise UsageError(
                f"The state directory is inside {mailbox}, and mailaudit keeps nothing of its own in a mailbox. "
                "Name the mail's own directory, or choose another --state."
            )


def accounts_at(mailbox: Path) -> dict[str, Account]:
    """Mail on disk is known by its path."""
    root = mailbox.expanduser().resolve()
    paths = profile_parts(root) or [root]
    return {path_as_name(path): Account(mailbox=path) for path in paths}


def configured_accounts(config: Config) -> dict[str, Account]:
    accounts = {}
    for name, account in config.accounts.items():
        parts = profile_parts(account.mailbox) if account.mailbox else []
        accounts.update({f"{name}/{path.name}": account.model_copy(update={"mailbox": path}) for path in parts})
        if not parts:
            accounts[name] = account
    if not accounts:
        raise UsageError("The configuration has no [accounts.NAME] section. Add one, or use --mailbox PATH.")
    return accounts


def pick(accounts: dict[str, Account], wanted: str | None) -> dict[str, Account]:
    if wanted is None:
        return accounts
    if wanted in accounts:
        return {wanted: accounts[wanted]}
    # Either end of "name/Local Folders" will do.
    chosen = {
        name: account
        for name, account in accounts.items()
        if wanted.casefold() in (name.casefold().split("/")[0], name.casefold().split("/")[-1], name.casefold())
    }
    if not chosen:
        raise UsageError(f"There is no account {wanted!r}. Choose from: {', '.join(accounts)}.")
    return chosen
