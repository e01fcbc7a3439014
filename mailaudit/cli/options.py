"""The options that commands share."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from mailaudit.accounts.configured import ConfiguredAccounts
from mailaudit.accounts.workspace import Workspace
from mailaudit.cli.output import Format, progress_bar
from mailaudit.config import Config, EmbedderName, default_config_file, default_state_dir, load_config
from mailaudit.errors import MailauditError, UsageError
from mailaudit.findings.finding import Method

log = logging.getLogger(__name__)

ConfigFile = Annotated[Path | None, typer.Option("--config", metavar="FILE", help="The configuration file.")]
StateDir = Annotated[Path | None, typer.Option("--state", metavar="DIR", help="Where mailaudit keeps what it learns.")]
AccountName = Annotated[str | None, typer.Option("--account", metavar="NAME", help="Only this account.")]
Mailbox = Annotated[
    Path | None,
    typer.Option("--mailbox", metavar="PATH", help="Mail on disk: Maildir, mbox, Takeout, .eml, .msg and more."),
]
EmbedderChoice = Annotated[
    EmbedderName | None, typer.Option(case_sensitive=False, help="Instead of the configured one.")
]
OutputFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="jsonl is one object a line.")]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be moved, and change nothing.")]
Only = Annotated[bool, typer.Option("--only", help="Only these messages, not the rest of their findings' threads.")]
Everything = Annotated[bool, typer.Option("--all", help="List every audited message, not only the findings.")]
AuditMethod = Annotated[Method, typer.Option(case_sensitive=False, help="paper is kj-NN exactly as published.")]
MessageFiles = Annotated[list[str], typer.Argument(metavar="FILE...", help="One message a file; - is standard input.")]


def state_dir(state: Path | None) -> Path:
    return state or default_state_dir()


@dataclass(frozen=True)
class Scope:
    """Which accounts a call is about."""

    config: ConfigFile = None
    state: StateDir = None
    account: AccountName = None
    mailbox: Mailbox = None

    @property
    def state_dir(self) -> Path:
        return state_dir(self.state)

    def settings(self) -> Config:
        return Config() if self.mailbox and not self.config else load_config(self.config or default_config_file())

    def workspaces(self, embedder: EmbedderName | None = None, settings: Config | None = None) -> list[Workspace]:
        settings = settings or self.settings()
        embedding = settings.embedding.model_copy(update={"embedder": embedder} if embedder else {})
        accounts = ConfiguredAccounts(self.state_dir, progress_bar, embedding)
        if self.mailbox:
            works = accounts.at(self.mailbox, self.config, self.account)
        else:
            works = accounts.configured(settings, self.config or default_config_file(), self.account)
        log.debug("The state is in %s. Accounts: %s.", self.state_dir, ", ".join(work.name for work in works))
        return works

    def only_workspace(self, embedder: EmbedderName | None = None) -> Workspace:
        return only_one(self.workspaces(embedder))


def only_one(works: list[Workspace]) -> Workspace:
    if len(works) > 1:
        raise UsageError(f"Choose an account with --account: {', '.join(work.name for work in works)}.")
    return works[0]


def for_each(works: list[Workspace], act: Callable[[Workspace], None]) -> None:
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
