"""Adding an account to the configuration file."""

from collections.abc import Container, Mapping
from pathlib import Path

import tomlkit

from mailaudit.admin.setup.dialogue import Dialogue
from mailaudit.admin.setup.locate import Locator, Settings
from mailaudit.admin.setup.presets import preset_at, preset_for
from mailaudit.admin.setup.sign_in import sign_in
from mailaudit.config import Account, AutoFile, Config, load_config, parse_config
from mailaudit.organise.folders import ListedFolder


def add_account(
    file: Path, name: str | None, address: str | None, given: Settings, locator: Locator, *, device: bool
) -> tuple[str, Account, list[ListedFolder]]:
    """Or signs in to one again. given: its settings, None where the user named none. Returns its name too."""
    user, existing = locator.user, load_config(file).accounts if file.exists() else {}
    named = {key: value for key, value in given.items() if value is not None}
    address = (address or named.get("user", "")).strip()
    found: Settings = {}
    if not address and name in existing:
        address = existing[name].user
    elif not address and "host" in named:
        address = user.text("Your mail address", "--address")
    elif not address:
        address, found = locator.offer(existing.values())
    settings = _merged(address, found, named)
    if (name or _name_of(settings, existing)) not in existing and not {"host", "mailbox"} & settings.keys():
        settings = _merged(address, locator.locate(address, named), named)
    name = name or _name_of(settings, existing) or _new_name(address, existing)
    _prepare_user(address, settings, existing.get(name), user)
    text, config = _with_account(file, name, settings)
    folders = sign_in(name, config.accounts[name], user, device=device, sends=config.digest.smtp_oauth == name)
    _write_config(file, text)
    return name, config.accounts[name], folders


def _merged(address: str, found: Settings, named: Settings) -> Settings:
    """What the user names wins. Another port may have another kind of security."""
    if "port" in named and named["port"] != found.get("port"):
        found = {key: value for key, value in found.items() if key != "security"}
    login = {} if "mailbox" in found or not address else {"user": address}
    return login | {key: value for key, value in found.items() if value} | named


def _name_of(settings: Settings, existing: Mapping[str, Account]) -> str | None:
    def is_it(account: Account) -> bool:
        if "mailbox" in settings:
            return account.mailbox == Path(settings["mailbox"])
        return account.user == settings.get("user") and settings.get("host", account.host) == account.host

    return next((name for name, account in existing.items() if is_it(account)), None)


def _prepare_user(address: str, settings: Settings, before: Account | None, user: Dialogue) -> None:
    """Tells what the provider needs, and adds the OAuth app to the settings."""
    whole = (before.model_dump() if before else {}) | settings
    preset = preset_at(whole.get("host", ""), whole.get("port")) or preset_for(address)
    if preset and preset.note and whole.get("host"):
        user.tell(preset.note)
    if settings.get("oauth") and not (whole.get("client_id") or whole.get("password_command")):
        settings["client_id"] = user.text("Your OAuth client id", "--client-id")
        at_work = settings["oauth"] == "microsoft" and not preset_for(address)
        if at_work and user.prompts and not (whole.get("tenant") or whole.get("oauth_endpoint")):
            settings["tenant"] = user.text("Its directory (tenant) id, unless it is for any", "--tenant", "common")


def set_auto_file(file: Path, name: str, mode: AutoFile) -> None:
    _write_config(file, _with_account(file, name, {"auto_file": mode.value})[0])


def _with_account(path: Path, name: str, settings: Settings) -> tuple[str, Config]:
    """The file's text with this account added or updated, its comments kept. None removes a setting."""
    document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    key = next((key for key in document if key.lower() == "accounts"), "accounts")
    table = document.setdefault(key, tomlkit.table(is_super_table=True)).setdefault(name, tomlkit.table())
    for written in [written for written in table if written.lower().replace("-", "_") in settings]:
        del table[written]
    table.update({setting: value for setting, value in settings.items() if value})
    text = tomlkit.dumps(document)
    return text, parse_config(text, path)


def _write_config(path: Path, text: str) -> None:
    path = path.resolve()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.new")
    draft.touch(0o600)
    draft.write_text(text, "utf-8")
    draft.replace(path)


def _new_name(address: str, taken: Container[str]) -> str:
    name = address.rpartition("@")[2].partition(".")[0].lower().replace(" ", "-") or "mail"
    return address if name in taken else name
