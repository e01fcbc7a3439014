"""The settings that the page shows and changes. None of them names a command, a server or an address."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import time
from pathlib import Path
from typing import Annotated

from mailaudit.accounts.workspace import Workspace
from mailaudit.admin.config_file import Table, account_section, edit_config, put, read_config, section
from mailaudit.admin.exclusions import FolderChoice, changed_exclusions, folder_choices
from mailaudit.admin.setup.own_files import drop_unused_password
from mailaudit.config import Account, AutoFile, Config, covers, path_as_name
from mailaudit.errors import UsageError
from mailaudit.sync.records import ListedFolders
from mailaudit.views.row import Row, described


@dataclass(frozen=True)
class AccountSettings(Row):
    account: str
    where: Annotated[str, described("Its user and server, or its path")]
    on_disk: bool
    movable: bool
    auto_file: AutoFile
    folders: Annotated[list[FolderChoice], described("As of the last sync")]
    unmatched: Annotated[list[str], described("The entries of `exclude` that match none of them")]


def account_settings(config: Config, works: Sequence[Workspace]) -> list[AccountSettings]:
    rows = []
    for name, account in config.accounts.items():
        paths: list[str] = []
        for work in (work for work in works if configured_as(config, work.name) == name):
            with work.store() as store:
                paths += store.records.get(ListedFolders).paths or []
        where = path_as_name(account.mailbox) if account.mailbox else f"{account.user} at {account.host}"
        unmatched = [entry for entry in account.exclude if paths and not any(covers(entry, path) for path in paths)]
        on_disk, folders = bool(account.mailbox), folder_choices(paths, account)
        rows.append(AccountSettings(name, where, on_disk, account.takes_changes, account.auto_file, folders, unmatched))
    return rows


def configured_as(config: Config, name: str) -> str:
    """One section may stand for several accounts, as that of a Thunderbird profile does."""
    return name if name in config.accounts else name.rpartition("/")[0]


def change_account(
    file: Path, name: str, auto_file: AutoFile | None, exclude: Collection[str], include: Collection[str]
) -> None:
    def edit(document: Table) -> None:
        account, table = _configured(file, name), account_section(document, name)
        if auto_file:
            put(table, {"auto_file": auto_file.value})
        if exclude or include:
            put(table, {"exclude": changed_exclusions(account, exclude, include)})

    edit_config(file, edit)


def remove_account(file: Path, name: str) -> None:
    account = _configured(file, name)

    def edit(document: Table) -> None:
        section(document, "accounts").pop(name, None)
        if read_config(file).digest.account == name:
            put(section(document, "digest"), {"account": None})

    drop_unused_password(file, account, edit_config(file, edit))
    settle_the_digest(file)


def change_digest(file: Path, deliver: str | None, at: time | None) -> None:
    def edit(document: Table) -> None:
        if deliver:
            put(section(document, "digest"), {"deliver": deliver})
        if at is not None:
            put(section(document, "schedule"), {"at": f"{at:%H:%M}"})

    edit_config(file, edit)


def settle_the_digest(file: Path) -> None:
    """Mail that is only read has no inbox for it, and its delivery would fail every night."""
    config = read_config(file)
    inboxes = [name for name, account in config.accounts.items() if account.takes_changes]
    if config.digest.deliver == "imap" and not config.digest.account and len(inboxes) < len(config.accounts):
        remedy = {"account": inboxes[0]} if inboxes else {"deliver": "none"}
        edit_config(file, lambda document: put(section(document, "digest"), remedy))


def _configured(file: Path, name: str) -> Account:
    if not (account := read_config(file).accounts.get(name)):
        raise UsageError(f"The account {name} is no longer in the configuration.")
    return account
