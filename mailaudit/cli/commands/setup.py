import logging
import sys
import webbrowser
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from mailaudit.admin.exclusions import FolderChoice
from mailaudit.admin.health import ORGANISE
from mailaudit.admin.service import run as service
from mailaudit.admin.setup.locate import Locator
from mailaudit.admin.setup.run import add_account, set_auto_file
from mailaudit.cli import options
from mailaudit.cli.options import (
    ConfigFile,
    StateDir,
)
from mailaudit.cli.shared import catch_up
from mailaudit.config import AutoFile, Role, default_config_file
from mailaudit.errors import MailauditError, UsageError
from mailaudit.filing.replay import describe_trial
from mailaudit.filing.trial import try_last_month
from mailaudit.organise.folders_terminal import sum_up_folders
from mailaudit.views.plain import one_line

log = logging.getLogger(__name__)


class OAuthProvider(StrEnum):
    GOOGLE = "google"
    MICROSOFT = "microsoft"


class Security(StrEnum):
    TLS = "tls"
    STARTTLS = "starttls"


class _Questions:
    redirects_secrets = True

    def __init__(self, prompts: bool, secret_on_stdin: bool, exclude: Sequence[str]) -> None:
        self.prompts, self._secret_on_stdin, self._exclude = prompts, secret_on_stdin, exclude

    def text(self, question: str, option: str, default: str | None = None) -> str:
        if not self.prompts:
            raise UsageError(f"Without prompts, setup needs {option}.")
        return typer.prompt(question, default, err=True).strip()

    def secret(self, question: str) -> str:
        if self._secret_on_stdin and (secret := sys.stdin.readline().rstrip("\r\n")):
            return secret
        if not self.prompts:
            what = question[0].lower() + question[1:]
            raise UsageError(f"Without prompts, setup needs the {what}: pipe it in, with --secret-stdin.")
        return typer.prompt(one_line(question), hide_input=True, err=True)

    def agrees(self, question: str, default: bool) -> bool:
        return self.prompts and typer.confirm(question, default, err=True)

    def choose(self, question: str, choices: Sequence[str], default: int) -> int:
        numbers = [str(number) for number in range(1, len(choices) + 1)]
        for number, choice in zip(numbers, choices, strict=True):
            self.tell(f"  {number}. {one_line(choice)}")
        while (answer := typer.prompt(question, numbers[default], err=True).strip(" .")) not in numbers:
            self.tell(f"Answer with a number from 1 to {len(choices)}.")
        return numbers.index(answer)

    def leave_out(self, folders: Sequence[FolderChoice]) -> Sequence[str]:
        return [*(choice.folder for choice in folders if choice.excluded), *self._exclude]

    def warn(self, problem: str) -> None:
        log.warning("%s", problem)

    def tell(self, news: str) -> None:
        log.info("%s", news)

    def open_page(self, url: str) -> None:
        self.tell(f"Give your consent in a browser on this machine:\n{url}")
        if self.prompts:
            webbrowser.open(url)


def setup(
    config: ConfigFile = None,
    state: StateDir = None,
    address: Annotated[str | None, typer.Option(help="Your mail address.")] = None,
    account: Annotated[
        str | None, typer.Option(metavar="NAME", help="A name for it, by default from the address.")
    ] = None,
    host: Annotated[str | None, typer.Option(help="The IMAP server, if it is not to be looked up.")] = None,
    port: int | None = None,
    security: Annotated[
        Security | None, typer.Option(case_sensitive=False, help="By default as the port suggests.")
    ] = None,
    lookup: Annotated[
        bool,
        typer.Option(envvar="MAILAUDIT_LOOKUP", help="Ask the domain, Thunderbird's database and DNS for the server."),
    ] = True,
    thunderbird: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="The Thunderbird profile to offer accounts from, if not a usual one."),
    ] = None,
    user: Annotated[str | None, typer.Option(help="The name to sign in with, if not the address.")] = None,
    ca_file: Annotated[Path | None, typer.Option(metavar="FILE", help="A certificate to trust.")] = None,
    password_command: Annotated[str | None, typer.Option(help="Use this instead of the keyring.")] = None,
    secret_stdin: Annotated[
        bool, typer.Option("--secret-stdin", help="Read the password or client secret from stdin.")
    ] = False,
    oauth: Annotated[OAuthProvider | None, typer.Option(case_sensitive=False)] = None,
    client_id: Annotated[str | None, typer.Option(help="Of your own OAuth app.")] = None,
    tenant: Annotated[
        str | None, typer.Option(help="The directory id of a Microsoft app for one organisation.")
    ] = None,
    device: Annotated[bool, typer.Option("--device", help="Give consent on another device (Microsoft).")] = False,
    mailbox: options.Mailbox = None,
    exclude: Annotated[
        list[str] | None, typer.Option(metavar="FOLDER", help="Never read this folder. May be repeated.")
    ] = None,
    auto_file: Annotated[
        AutoFile | None, typer.Option(case_sensitive=False, help="File sure mail by itself: once read, or when new.")
    ] = None,
    service: Annotated[bool | None, typer.Option(help="Install and start the background service.")] = None,
    prompts: Annotated[bool, typer.Option(help="Ask for what is missing, if there is a terminal.")] = True,
) -> None:
    ask, file = _Questions(prompts and sys.stdin.isatty(), secret_stdin, exclude or []), config or default_config_file()
    given = {
        "user": user,
        "host": host,
        "port": port,
        "security": security and security.value,
        "oauth": oauth.value if oauth else tenant and OAuthProvider.MICROSOFT.value,
        "tenant": tenant,
        "client_id": client_id,
        "ca_file": str(ca_file.absolute()) if ca_file else None,
        "password_command": password_command,
        "mailbox": str(mailbox.absolute()) if mailbox else None,
        "auto_file": auto_file and auto_file.value,
    }
    name, added, folders = add_account(file, account, address, given, Locator(ask, thunderbird, lookup), device=device)
    print(one_line(f"{'The mail can be read' if added.mailbox else 'The sign-in works'}, and {name} is in {file}."))
    print("\n".join(sum_up_folders(folders)))
    if not added.takes_changes:
        print("mailaudit only reads this mail. For a digest of it, set `account` or SMTP under [digest].")
    if sum(folder.role == Role.TOPIC for folder in folders) < 2:
        print(f"You have few folders of your own. {ORGANISE}")
    elif not auto_file and added.takes_changes and ask.prompts:
        _offer_auto_file(file, state, name)
    elif not auto_file and added.takes_changes:
        print("`mailaudit autofile` shows what it could file by itself. That is off until you switch it on.")
    _offer_service(file, options.state_dir(state), service, ask)


def _offer_service(file: Path, state: Path, wanted: bool | None, ask: _Questions) -> None:
    if wanted or (wanted is None and ask.agrees("Run mailaudit in the background?", True)):
        ask.tell("Starting the service.")
        service.install_service(file, state)
        if not ((now := service.state(state)).installed and now.running):
            raise MailauditError(now.detail)
        print(one_line(f"{now.detail} See `mailaudit status`."))
    elif service.state(state).running:
        print("A daemon is running. If it was started with this file, it takes up the change by itself.")
    else:
        print("Next: `mailaudit start` opens the page, and `mailaudit audit` lists misfiled mail here.")


def _offer_auto_file(file: Path, state: Path | None, name: str) -> None:
    [work] = options.Scope(file, state, name).workspaces()
    if work.account.auto_file != AutoFile.OFF or not typer.confirm(
        "Read your mail now, to see what mailaudit could file by itself?", True, err=True
    ):
        return
    catch_up(work)
    print(describe_trial(trial := try_last_month(work)))
    if trial.filed:
        question = "File sure mail by itself? (off; read: once you have read it; new: on arrival)"
        set_auto_file(file, name, typer.prompt(question, "off", err=True, value_proc=_mode))


def _mode(answer: str) -> AutoFile:
    try:
        return AutoFile(answer.strip().lower())
    except ValueError:
        raise typer.BadParameter("Answer off, read or new.") from None
