"""Where replies are looked for."""

from dataclasses import replace

from mailaudit.accounts.workspace import Workspace, configured_accounts
from mailaudit.config import Config
from mailaudit.folders.names import system_use
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder


def accounts_of(work: Workspace, config: Config) -> dict[str, Workspace]:
    """Also those that this run is not about."""
    others = configured_accounts(config) if config.accounts else {}
    return {name: replace(work, name=name, account=item) for name, item in others.items()} | {work.name: work}


def sent_folders(store: AccountStore) -> list[StoredFolder]:
    return [folder for folder in store.folders.present() if system_use(folder.folder) == "sent"]
