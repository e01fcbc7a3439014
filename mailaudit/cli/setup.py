"""setup: add an account, by questions or by options."""

import logging
import sys
import webbrowser
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mailaudit.cli.options import ConfigFile, StateDir
from mailaudit.cli.output import print_view
from mailaudit.errors import UsageError
from mailaudit.report.plain import one_line
from mailaudit.report.rows import Row

if TYPE_CHECKING:
    from mailaudit.config import Account

log = logging.getLogger(__name__)


class OAuthProvider(StrEnum):
    GOOGLE = "google"
    MICROSOFT = "microsoft"


class _Questions:
    def __init__(self, prompts: bool, secret_on_stdin: bool) -> None:
        self.prompts, self._secret_on_stdin = prompts, secret_on_stdin

    def text(self, question: str, option: str, default: str | None = None) -> str:
        if not self.prompts:
            raise UsageError(f"Without prompts, setup needs {option}.")
        return typer.prompt(question, default, err=True).strip()

    def secret(self, question: str) -> str:
        if self._secret_on_stdin and (secret := sys.stdin.readline().rstrip("\r\n")):
            return secret
        if not self.prompts:
            raise UsageError(f"Without prompts, setup needs the {question.lower()}: pipe it in, with --secret-stdin.")
        return typer.prompt(question, hide_input=True, err=True)


def setup(
    config: ConfigFile = None,
    state: StateDir = None,
    address: Annotated[str | None, typer.Option(help="Your mail address.")] = None,
    account: Annotated[
        str | None, typer.Option(metavar="NAME", help="A name for it, by default from the address.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="The IMAP server, if it is no common provider's.")] = None,
    port: int | None = None,
    user: Annotated[str | None, typer.Option(help="The name to sign in with, if not the address.")] = None,
    ca_file: Annotated[Path | None, typer.Option(metavar="FILE", help="A certificate to trust.")] = None,
    password_command: Annotated[str | None, typer.Option(help="Use this instead of the keyring.")] = None,
    secret_stdin: Annotated[
        bool, typer.Option("--secret-stdin", help="Read the password or client secret from stdin.")
    ] = False,
    oauth: Annotated[OAuthProvider | None, typer.Option(case_sensitive=False)] = None,
    client_id: Annotated[str | None, typer.Option(help="Of your own OAuth app.")] = None,
    device: Annotated[bool, typer.Option("--device", help="Give consent on another device (Microsoft).")] = False,
    service: Annotated[bool | None, typer.Option(help="Install and start the background service.")] = None,
    prompts: Annotated[bool, typer.Option(help="Ask for what is missing, if there is a terminal.")] = True,
) -> None:
    """Add an account, or sign in to one again: test it, store its secret, and write the configuration."""
    from mailaudit.config import default_config_file, default_state_dir, load_config
    from mailaudit.jobs import setup as job
    from mailaudit.jobs.admin.service import install_service
    from mailaudit.report.terminal.advice import folders_table

    ask, file = _Questions(prompts and sys.stdin.isatty(), secret_stdin), config or default_config_file()
    existing = load_config(file).accounts if file.exists() else {}
    address = (
        address
        or user
        or (existing[account].user if account in existing else ask.text("Your mail address", "--address"))
    )
    user = user or address
    same = (name for name, one in existing.items() if one.user == user and host in (None, one.host))
    name = account or next(same, None) or job.new_name(address, existing)
    settings: dict[str, Any] = {"user": user}
    if name not in existing and not host:
        provider = job.preset_for(address)
        host = provider.host if provider else ask.text("IMAP server", "--host", f"imap.{address.rpartition('@')[2]}")
        if provider:
            settings |= {"port": provider.port, "oauth": provider.oauth}
            log.info("%s", f"The server is {host}. {provider.note}".strip())
    given = {"host": host, "port": port, "oauth": oauth and oauth.value, "client_id": client_id}
    given |= {"ca_file": str(ca_file.absolute()) if ca_file else None, "password_command": password_command}
    settings |= {key: value for key, value in given.items() if value is not None}
    if settings.get("oauth") and not (client_id or password_command or (name in existing and existing[name].client_id)):
        settings["client_id"] = ask.text("Your OAuth client id", "--client-id")

    text, candidate = job.with_account(file, name, settings)
    folders = _sign_in(name, candidate, ask, device)
    job.write_config(file, text)
    print_view([folders_table(folders), ""])
    print(
        one_line(
            f"The sign-in works, and {name} is in {file}. Only topics are audited; `roles` there overrides a role."
        )
    )
    if service or (
        service is None and ask.prompts and typer.confirm("Run mailaudit in the background?", True, err=True)
    ):
        print(
            f"The service is running ({install_service(file, state or default_state_dir())}). See `mailaudit status`."
        )
    else:
        print("Next: `mailaudit audit`, or `mailaudit run` for the daemon.")


def _sign_in(name: str, account: "Account", ask: _Questions, device: bool) -> list[Row]:
    """The secret is stored only once it has worked."""
    from mailaudit.jobs.admin.setup import try_account
    from mailaudit.sources import oauth, secrets

    if account.password_command:
        return try_account(name, account, None)
    entry = secrets.keyring_entry(account.user, account.host)
    secrets.read_secret(entry)  # without a keyring, say so before asking for anything
    if not account.oauth:
        password = ask.secret("Password")
        folders = try_account(name, account, password)
        secrets.write_secret(entry, password)
        return folders

    def open_page(url: str) -> None:
        log.info("Give your consent in a browser on this machine:\n%s", url)
        if ask.prompts:
            webbrowser.open(url)

    client_secret = ask.secret("Client secret") if account.oauth == "google" else ""
    if device:
        token = oauth.consent_on_device(account, lambda url, code: log.info("Open %s and enter the code %s", url, code))
    else:
        token = oauth.consent_in_browser(account, client_secret, open_page)
    folders = try_account(name, account, token["access_token"])
    oauth.store_grant(account, token, client_secret)
    return folders
