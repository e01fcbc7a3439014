"""The options that commands share."""

import logging
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli.output import Format, progress_bar
from mailaudit.domain import EmbedderName
from mailaudit.errors import MailauditError, UsageError

if TYPE_CHECKING:
    from mailaudit.config import Config
    from mailaudit.jobs.workspace import Workspace

log = logging.getLogger(__name__)

ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="The configuration file.")]
StateDir = Annotated[Path | None, typer.Option("--state", metavar="DIR", help="Where mailaudit keeps what it learns.")]
AccountName = Annotated[str | None, typer.Option("--account", metavar="NAME", help="Only this account.")]
Mailbox = Annotated[
    Path | None,
    typer.Option("--mailbox", metavar="PATH", help="Mail on disk: Maildir, mbox, .eml files or a Thunderbird profile."),
]
EmbedderChoice = Annotated[
    EmbedderName | None, typer.Option(case_sensitive=False, help="Instead of the configured one.")
]
OutputFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="jsonl is one object a line.")]


def read_config(file: Path | None, mailbox: Path | None) -> "Config":
    from mailaudit.config import Config, default_config_file, load_config

    return Config() if mailbox and not file else load_config(file or default_config_file())


def workspaces(
    config: Path | None,
    state: Path | None,
    account: str | None,
    mailbox: Path | None,
    embedder: EmbedderName | None = None,
) -> list["Workspace"]:
    from mailaudit.config import default_state_dir
    from mailaudit.jobs.workspace import Workspace, accounts_at, configured_accounts, pick

    settings = read_config(config, mailbox)
    accounts = pick(accounts_at(mailbox) if mailbox else configured_accounts(settings), account)
    embedding = settings.embedding.model_copy(update={"embedder": embedder} if embedder else {})
    return [
        Workspace(name, one, state or default_state_dir(), progress_bar, embedding) for name, one in accounts.items()
    ]


def only_one(works: list["Workspace"]) -> "Workspace":
    if len(works) > 1:
        raise UsageError(f"Choose an account with --account: {', '.join(work.name for work in works)}.")
    return works[0]


def already_synced(works: list["Workspace"]) -> list["Workspace"]:
    from mailaudit.store.database import account_names

    return [work for work in works if work.name in account_names(work.state)]


def for_each(works: list["Workspace"], act: Callable[["Workspace"], None]) -> None:
    """An account that fails does not stop the others, but decides the exit code."""
    exit_code = 0
    for work in works:
        try:
            act(work)
        except MailauditError as error:
            if len(works) == 1:
                raise
            log.error("mailaudit: %s: %s", work.name, error)
            exit_code = max(exit_code, error.exit_code)
    if exit_code:
        raise typer.Exit(exit_code)


def for_each_file(files: list[str], act: Callable[[str, bytes], None]) -> None:
    """A file that cannot be read does not stop the others, but decides the exit code."""
    from mailaudit.text.mime import MAX_MESSAGE_BYTES

    failed = False
    for file in files:
        try:
            with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
                raw = stream.read(MAX_MESSAGE_BYTES + 1)
        except OSError as error:
            log.error("mailaudit: Cannot read %s: %s. Give a file that holds one message.", file, error.strerror)
            failed = True
        else:
            act(file, raw)
    if failed:
        raise typer.Exit(UsageError.exit_code)
