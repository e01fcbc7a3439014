"""A trial sign-in. The secret is stored only once it has worked."""

from mailaudit.admin.setup.dialogue import Dialogue
from mailaudit.config import Account
from mailaudit.folders.folder import Folder
from mailaudit.model.roles import Contents, assign_roles
from mailaudit.organise.folders import ListedFolder, with_unfetched
from mailaudit.sources.auth import oauth, secrets
from mailaudit.sources.imap.connection import connect
from mailaudit.sources.imap.source import ImapSource
from mailaudit.sources.local.source import LocalSource
from mailaudit.sync.run import is_fetched


def sign_in(name: str, account: Account, user: Dialogue, *, device: bool, sends: bool) -> list[ListedFolder]:
    """device: whether OAuth's consent is given on another one. sends: whether the digest is sent with that consent."""
    if account.mailbox:
        return _with_roles(name, account, LocalSource(account.mailbox).folders())
    if account.password_command:
        return _try_account(name, account, None)
    entry = secrets.keyring_entry(account.user, account.host)
    secrets.read_secret(entry)  # without a keyring, say so before asking for anything
    if not account.oauth:
        password = user.secret(f"Password of {account.user} at {account.host}")
        folders = _try_account(name, account, password)
        secrets.write_secret(entry, password)
        return folders
    client_secret = user.secret("Client secret") if account.oauth == "google" else ""
    uses: list[oauth.Use] = ["imap", "smtp"] if sends else ["imap"]
    if device:
        token = oauth.consent_on_device(
            account, uses, lambda url, code: user.tell(f"Open {url} and enter the code {code}")
        )
    else:
        token = oauth.consent_in_browser(account, uses, client_secret, user.open_page)
    folders = _try_account(name, account, token["access_token"])
    oauth.store_grant(account, token, client_secret)
    return folders


def _try_account(name: str, account: Account, secret: str | None) -> list[ListedFolder]:
    with connect(account, secret) as client:
        return _with_roles(name, account, ImapSource(client, account).folders())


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
