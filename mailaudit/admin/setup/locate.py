"""Where a new account's mail is: by a preset, by Thunderbird's settings, by a look-up, or as the user says."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from mailaudit.admin.config_file import Settings
from mailaudit.admin.setup.dialogue import Dialogue
from mailaudit.admin.setup.lookup import confirmed_server
from mailaudit.admin.setup.presets import preset_at, preset_for
from mailaudit.config import Account
from mailaudit.errors import UsageError
from mailaudit.folders.folder import Folder
from mailaudit.sources.discovery.server import Server, host_name, port_number
from mailaudit.sources.discovery.thunderbird import ThunderbirdAccount, thunderbird_accounts
from mailaudit.sources.local.source import LocalSource
from mailaudit.sources.opening import profile_parts
from mailaudit.sync.run import is_fetched


@dataclass
class Locator:
    user: Dialogue
    profile: Path | None  # Thunderbird's, if it is not in a usual place
    may_look_up: bool

    @cached_property
    def _known(self) -> list[ThunderbirdAccount]:
        return [
            account
            for account in thunderbird_accounts(self.profile)
            if not account.directory or _holds_mail(account.directory)
        ]

    def offer(self, existing: Collection[Account]) -> tuple[str, Settings]:
        """The address, and its settings if the user takes one of Thunderbird's accounts."""
        if self.profile and not self._known:
            self.user.tell(f"Thunderbird has no account with mail in {self.profile}.")
        if self._known and not self.user.prompts:
            addresses = ", ".join(account.address for account in self._known)
            raise UsageError(f"Without prompts, setup needs --address. Thunderbird has: {addresses}.")
        if self._known:
            done = [any(_is_same(known, account) for account in existing) for known in self._known]
            choices = [
                _describe(account) + " (already set up)" * had for account, had in zip(self._known, done, strict=True)
            ]
            self.user.tell("Thunderbird has these accounts:")
            chosen = self.user.choose("Which one?", [*choices, "Another address"], [*done, False].index(False))
            if chosen < len(choices):
                return self._known[chosen].address, _settings_of(self._known[chosen])
        return self.user.text("Your mail address", "--address"), {}

    def locate(self, address: str, named: Settings) -> Settings:
        """named: the settings that the user gave."""
        preset = preset_for(address)
        for account in self._known if self.profile or not preset else ():
            # Thunderbird's copy on disk is no stand-in for a server, unless the user points at it.
            if account.address.casefold() == address.casefold() and (
                account.server or (account.directory and self.profile)
            ):
                self.user.tell(f"Thunderbird has {_describe(account)}.")
                return _settings_of(account)
        if preset:
            self.user.tell(f"The server is {preset.host}.")
            return {"host": preset.host, "port": preset.port, "oauth": preset.oauth}
        domain = host_name(address.rpartition("@")[2]) if "@" in address else ""
        if self.may_look_up and "." in domain:
            ca_file = Path(named["ca_file"]) if "ca_file" in named else None
            if server := confirmed_server(address, domain, named.get("user", ""), ca_file, self.user):
                return _server_settings(server)
        return typed_server(self.user, f"imap.{domain}" if domain else None)

    def on_disk(self) -> Settings:
        while True:
            typed = self.user.text("Where the mail is: a Maildir, an mbox file, or a directory of such", "--mailbox")
            try:
                # A file manager copies a path with quotes.
                path = Path(typed.strip("\"'")).expanduser()
                if not path.is_absolute():
                    raise UsageError("Give the whole path, or one that starts with ~.")
                folders_on_disk(path)
                break
            except (UsageError, RuntimeError, ValueError, OSError) as error:
                self.user.warn(str(error) if isinstance(error, UsageError) else "That is no path on this computer.")
        is_maildir = any(next(path.glob(f"{levels}cur"), None) for levels in ("", "*/"))
        question = "May mailaudit move this mail when you ask it to? Otherwise it only reads."
        return {"mailbox": str(path)} | ({"writable": self.user.agrees(question, False)} if is_maildir else {})


def typed_server(user: Dialogue, default: str | None) -> Settings:
    """A port may follow its name."""
    typed = user.text("IMAP server", "--host", default)
    host, _, port = typed.rpartition(":")
    return {"host": host, "port": port_number(port)} if typed.count(":") == 1 and port_number(port) else {"host": typed}


def folders_on_disk(mailbox: Path) -> list[Folder]:
    return [folder for part in profile_parts(mailbox) or [mailbox] for folder in LocalSource(part).folders()]


def _holds_mail(directory: Path) -> bool:
    try:
        return any(is_fetched(folder, Account(mailbox=directory)) for folder in LocalSource(directory).folders())
    except UsageError:
        return False


def _is_same(offered: ThunderbirdAccount, account: Account) -> bool:
    if offered.server:
        return (offered.server.host, offered.server.user) == (account.host.lower(), account.user)
    return offered.directory == account.mailbox if offered.directory else offered.address == account.user


def _describe(account: ThunderbirdAccount) -> str:
    if account.server:
        return f"{account.address} at {account.server}"
    return f"{account.address}, {'on disk, to be read only' if account.directory else 'if its server also has IMAP'}"


def _settings_of(account: ThunderbirdAccount) -> Settings:
    if account.server:
        return _server_settings(account.server)
    return {"mailbox": str(account.directory)} if account.directory else {}


def _server_settings(server: Server) -> Settings:
    preset = preset_at(server.host, server.port)
    return {
        "host": server.host,
        "port": server.port,
        "security": "starttls" if server.starttls else "tls",
        "user": server.user,
        "oauth": preset and preset.oauth,
    }
