"""An account's settings while they are tried, and what the page may not make of them."""

from dataclasses import dataclass
from pathlib import Path

from mailaudit.admin.config_file import Settings, Table, account_section, drafted, edit_config, put, read_config
from mailaudit.admin.setup.own_files import drop_unused_password, is_own_password_file
from mailaudit.admin.setup.presets import preset_at
from mailaudit.config import Account, Config
from mailaudit.errors import UsageError
from mailaudit.sources.auth.secrets import keyring_entry


@dataclass
class AccountDraft:
    file: Path
    name: str
    settings: Settings  # those that change; None removes one
    redirects_secrets: bool

    def config(self) -> Config:
        config = drafted(self.file, self._edit)[1]
        if not self.redirects_secrets:
            self._check_where_secrets_go(config.accounts[self.name])
        return config

    def write(self) -> Account:
        self.config()
        before = read_config(self.file).accounts.get(self.name)
        drop_unused_password(self.file, before, config := edit_config(self.file, self._edit))
        return config.accounts[self.name]

    def has_its_secret(self, account: Account) -> bool:
        """Whether the owner has seen to it, so that setup neither asks for one nor stores one."""
        file = account.password_file
        return bool(account.password_command or (file and not is_own_password_file(file, self.file)))

    def _edit(self, document: Table) -> None:
        # A command takes the place of a file.
        replaced = {"password_file": None} if self.settings.get("password_command") else {}
        given = {key: None if value == "" else value for key, value in self.settings.items()}
        put(account_section(document, self.name), given | replaced)

    def _check_where_secrets_go(self, account: Account) -> None:
        """A password is otherwise typed anew for the server that gets it."""
        others = dict(read_config(self.file).accounts)
        before = others.pop(self.name, None)
        if account.mailbox or (before and _destination(before) == _destination(account)):
            return
        if self.has_its_secret(account):
            raise UsageError(
                f"The password of {self.name} comes from a command or file of yours, and the page may not send it to "
                f"another server, nor trust another certificate with it. Change that in {self.file}."
            )
        preset = preset_at(account.host, account.port)
        is_the_providers = preset and account.oauth in (preset.oauth, preset.optional_oauth)
        if account.oauth and not (is_the_providers and account.ca_file == (before and before.ca_file)):
            raise UsageError("The page sends an OAuth token only to its provider. Use `mailaudit setup` for this one.")
        for name, other in others.items():
            # They would share a password in the keyring.
            if _entry(other) == _entry(account):
                raise UsageError(f"{account.user} at {account.host} is set up already, as {name}.")


def _destination(account: Account) -> tuple[object, ...]:
    return account.user, account.host.lower(), account.imap_port, account.starttls, account.ca_file


def _entry(account: Account) -> str:
    return keyring_entry(account.user, account.host).casefold()
