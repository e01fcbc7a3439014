"""Adding an account: providers' settings, a trial sign-in, and the configuration file."""

from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit

from mailaudit.config import Account, parse_config
from mailaudit.jobs.organise.folders import folder_row, with_unfetched
from mailaudit.jobs.sync.run import is_fetched
from mailaudit.model.folders.roles import Contents, assign_roles
from mailaudit.report.rows import Row
from mailaudit.sources.imap.connection import connect
from mailaudit.sources.imap.source import ImapSource

_APP_PASSWORD = "This provider wants an app password, which you create in your account's security settings."


@dataclass(frozen=True)
class ServerPreset:
    host: str
    port: int = 993
    oauth: str | None = None
    note: str = ""


_PRESETS = {
    "gmail.com googlemail.com": ServerPreset("imap.gmail.com", note=f"{_APP_PASSWORD} Or use --oauth google."),
    "outlook.com hotmail.com live.com msn.com outlook.de hotmail.co.uk hotmail.de hotmail.fr": ServerPreset(
        "outlook.office365.com", oauth="microsoft", note="Microsoft takes no passwords; you need an app's client id."
    ),
    "icloud.com me.com mac.com": ServerPreset("imap.mail.me.com", note=_APP_PASSWORD),
    "yahoo.com yahoo.co.uk yahoo.de yahoo.fr ymail.com": ServerPreset("imap.mail.yahoo.com", note=_APP_PASSWORD),
    "aol.com": ServerPreset("imap.aol.com", note=_APP_PASSWORD),
    "fastmail.com fastmail.fm": ServerPreset("imap.fastmail.com", note=_APP_PASSWORD),
    "gmx.de gmx.net gmx.at gmx.ch": ServerPreset(
        "imap.gmx.net", note="Switch on IMAP in the web mail's settings first."
    ),
    "web.de": ServerPreset("imap.web.de", note="Switch on IMAP in the web mail's settings first."),
    "posteo.de posteo.net": ServerPreset("posteo.de"),
    "mailbox.org": ServerPreset("imap.mailbox.org"),
    "proton.me protonmail.com pm.me": ServerPreset(
        "127.0.0.1", 1143, note="Use Proton Bridge's password, and give the certificate that it exports with --ca-file."
    ),
}


def preset_for(address: str) -> ServerPreset | None:
    domain = address.rpartition("@")[2].strip().lower()
    return next((provider for domains, provider in _PRESETS.items() if domain in domains.split()), None)


def try_account(name: str, account: Account, secret: str | None) -> list[Row]:
    """Signs in, and returns the folders' roles as far as their names tell."""
    with connect(account, secret) as client:
        listed = ImapSource(client, account).folders()
    fetched = [Contents(folder) for folder in listed if is_fetched(folder, account)]
    choices = zip(fetched, assign_roles(fetched, account), strict=True)
    return with_unfetched(
        [folder_row(name, one.folder.path, None, cast.role, cast.why) for one, cast in choices], listed, name, account
    )


def with_account(path: Path, name: str, settings: dict[str, Any]) -> tuple[str, Account]:
    """The file's text with this account added or updated, its comments kept. None removes a setting."""
    document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    key = next((key for key in document if key.lower() == "accounts"), "accounts")
    table = document.setdefault(key, tomlkit.table(is_super_table=True)).setdefault(name, tomlkit.table())
    for written in [written for written in table if written.lower().replace("-", "_") in settings]:
        del table[written]
    table.update({setting: value for setting, value in settings.items() if value})
    text = tomlkit.dumps(document)
    return text, parse_config(text, path).accounts[name]


def write_config(path: Path, text: str) -> None:
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.new")
    draft.touch(0o600)
    draft.write_text(text, "utf-8")
    draft.replace(path)


def new_name(address: str, taken: Container[str]) -> str:
    name = address.rpartition("@")[2].partition(".")[0].lower() or "mail"
    return address if name in taken else name
