"""Adding an account to the configuration file."""

from collections.abc import Container, Mapping
from pathlib import Path

from mailaudit.admin.config_file import Settings, account_section, edit_config, put, read_config
from mailaudit.admin.exclusions import changed_exclusions, folder_choices
from mailaudit.admin.setup.dialogue import Dialogue
from mailaudit.admin.setup.draft import AccountDraft
from mailaudit.admin.setup.locate import Locator
from mailaudit.admin.setup.presets import preset_at, preset_for
from mailaudit.admin.setup.sign_in import SignIn
from mailaudit.config import Account, AutoFile
from mailaudit.folders.folder import Folder
from mailaudit.model.roles import Contents, assign_roles
from mailaudit.organise.folders import ListedFolder, with_unfetched
from mailaudit.sync.run import is_fetched


def add_account(
    file: Path, name: str | None, address: str | None, given: Settings, locator: Locator, *, device: bool
) -> tuple[str, Account, list[ListedFolder]]:
    """Or signs in to one again. given: its settings, None where the user named none. Returns its name too."""
    user, existing = locator.user, read_config(file).accounts
    named = {key: value for key, value in given.items() if value is not None}
    address = (address or named.get("user", "")).strip()
    found: Settings = {}
    if "mailbox" in named:
        address, found = Path(named["mailbox"]).stem.strip("."), {"mailbox": named["mailbox"]}
    elif not address and name in existing:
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
    draft = AccountDraft(file, name, settings, redirects_secrets=user.redirects_secrets)
    listed = (signing_in := SignIn(draft, user, device=device)).until_it_works()
    _choose_folders(draft, listed, user)
    signing_in.keep_the_secret()
    account = draft.write()
    return name, account, _with_roles(name, account, listed)


def _choose_folders(draft: AccountDraft, listed: list[Folder], user: Dialogue) -> None:
    account = draft.config().accounts[draft.name]
    choices = folder_choices((folder.path for folder in listed), account)
    before, chosen = {choice.folder for choice in choices if choice.excluded}, set(user.leave_out(choices))
    draft.settings["exclude"] = changed_exclusions(account, sorted(chosen - before), before - chosen)


def _with_roles(name: str, account: Account, listed: list[Folder]) -> list[ListedFolder]:
    """As far as the folders' names tell."""
    fetched = [Contents(folder) for folder in listed if is_fetched(folder, account)]
    choices = zip(fetched, assign_roles(fetched, account), strict=True)
    return with_unfetched(
        [ListedFolder(name, choice.folder.path, None, cast.role, cast.why) for choice, cast in choices],
        listed,
        name,
        account,
    )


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
    is_open = user.prompts and not (before or whole.get("oauth") or whole.get("password_command"))
    ways = ["With an app password", "With OAuth, through an app that I have registered"]
    if is_open and preset and preset.optional_oauth and user.choose("How do you want to sign in?", ways, 0):
        settings["oauth"] = preset.optional_oauth
    if settings.get("oauth") and not (whole.get("client_id") or whole.get("password_command")):
        settings["client_id"] = user.text("Your OAuth client id", "--client-id")
        at_work = settings["oauth"] == "microsoft" and not preset_for(address)
        if at_work and user.prompts and not (whole.get("tenant") or whole.get("oauth_endpoint")):
            settings["tenant"] = user.text("Its directory (tenant) id, unless it is for any", "--tenant", "common")


def set_auto_file(file: Path, name: str, mode: AutoFile) -> None:
    edit_config(file, lambda document: put(account_section(document, name), {"auto_file": mode.value}))


def _new_name(address: str, taken: Container[str]) -> str:
    name = address.rpartition("@")[2].partition(".")[0].lower().replace(" ", "-") or "mail"
    names = (name, address, *(f"{name}-{number}" for number in range(2, 1000)))
    return next(name for name in names if name and name not in taken)
