"""Bringing the stored accounts into line with those that a call names."""

import logging
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mailaudit.accounts.records import ConfiguredIn
from mailaudit.accounts.workspace import Workspace, accounts_at, configured_accounts, pick
from mailaudit.config import Account, AccountSource, Config, Embedding, load_config
from mailaudit.progress import Progress
from mailaudit.store.account import AccountStore
from mailaudit.store.database import FILE_NAME, Database, open_database
from mailaudit.store.matching import StoredAccount, foresee, may_be
from mailaudit.store.record import Records
from mailaudit.store.register import Register, stored_accounts

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ConfiguredAccounts:
    state: Path
    progress: Progress
    embedding: Embedding

    def configured(self, config: Config, file: Path, wanted: str | None) -> list[Workspace]:
        accounts, file = configured_accounts(config), file.absolute()
        chosen, unclaimed = pick(accounts, wanted), self._follow(accounts, file)
        sources = {name: account.source for name, account in accounts.items()}
        return [
            Workspace(name, account, self.state, self.progress, self.embedding, file, twins(name, sources), unclaimed)
            for name, account in chosen.items()
        ]

    def at(self, mailbox: Path, file: Path | None, wanted: str | None) -> list[Workspace]:
        """Mail that is also configured is the same account, so the same folders are left out."""
        chosen, stored = pick(accounts_at(mailbox), wanted), stored_accounts(self.state, self.progress)
        unlabelled = tuple(account for account in stored if not account.has_label)
        return [
            self._as_configured(
                Workspace(name, account, self.state, self.progress, self.embedding, unclaimed=unlabelled), file, stored
            )
            for name, account in chosen.items()
        ]

    def _as_configured(self, work: Workspace, given: Path | None, stored: Sequence[StoredAccount]) -> Workspace:
        files, source = [given.absolute()] if given else [], work.account.source
        for same in (account for account in stored if account.source == source):
            with open_database(self.state) as database:
                noted = Records(database, same.id).get(ConfiguredIn).file
            files += [Path(noted)] if noted and Path(noted).is_file() else []
        for file in files:
            config = load_config(file)
            for account in configured_accounts(config).values() if config.accounts else ():
                if account.source == source:
                    settings = {"exclude": account.exclude, "roles": account.roles}
                    return replace(work, account=work.account.model_copy(update=settings), config_file=file)
        return work

    def _follow(self, accounts: dict[str, Account], file: Path) -> tuple[StoredAccount, ...]:
        """Returns the stored accounts that are left over."""
        sources = {label: account.source for label, account in accounts.items()}
        if not (self.state / FILE_NAME).exists() and len(set(sources.values())) == len(sources):
            return ()
        with open_database(self.state, self.progress) as database:
            register = Register(database)
            matched = register.follow(sources)
            for label, own in matched.items():
                if accounts[label].mailbox:
                    Records(database, own.id).put(ConfiguredIn(str(file)))
                register.recognise_copies(own)
                for other in register.accounts():
                    if other.source == own.source and other not in matched.values():
                        _erase_if_it_holds_the_excluded(database, other, own, accounts[label])
            return tuple(account for account in register.accounts() if account not in matched.values())


def _erase_if_it_holds_the_excluded(
    database: Database, copy: StoredAccount, own: StoredAccount, account: Account
) -> None:
    """Nothing syncs a second copy of an account, so nothing else would make it forget."""
    register = Register(database)
    if account.exclude and any(map(account.excludes, register.folders_with_mail(copy))):
        log.info("Erasing %s, an older copy of %s that holds excluded mail. Its answers are kept.", copy.name, own.name)
        register.hand_answers_over(copy, own)
        AccountStore(database, copy.name).erase()


def twins(label: str, sources: Mapping[str, AccountSource]) -> tuple[str, ...]:
    return tuple(other for other in sources if other != label and sources[other] == sources[label])


def left_behind(stored: Sequence[StoredAccount], sources: Mapping[str, AccountSource]) -> list[StoredAccount]:
    """Those that no label stands for, unless a label's first sync may yet show that it does."""
    unsynced, unclaimed = foresee(stored, sources)
    return [former for former in unclaimed if not any(may_be(former, label, sources[label]) for label in unsynced)]


def how_to_erase(account: StoredAccount) -> str:
    return f"`mailaudit erase --account {shlex.quote(account.name)}` removes it."
