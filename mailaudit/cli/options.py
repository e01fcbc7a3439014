"""The options that commands share."""

import codecs
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mailaudit.cli.output import Format, progress_bar
from mailaudit.domain import EmbedderName, Method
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
    typer.Option("--mailbox", metavar="PATH", help="Mail on disk: Maildir, mbox, Takeout, .eml, .msg and more."),
]
EmbedderChoice = Annotated[
    EmbedderName | None, typer.Option(case_sensitive=False, help="Instead of the configured one.")
]
OutputFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="jsonl is one object a line.")]
Ids = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="ID...", help="As shown by audit and in the digest; or a Message-ID; or - for a message on stdin."
    ),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would be moved, and change nothing.")]
Only = Annotated[bool, typer.Option("--only", help="Only these messages, not the rest of their findings' threads.")]
Everything = Annotated[bool, typer.Option("--all", help="List every audited message, not only the findings.")]
AuditMethod = Annotated[Method, typer.Option(case_sensitive=False, help="paper is kj-NN exactly as published.")]
MessageFiles = Annotated[list[str], typer.Argument(metavar="FILE...", help="One message a file; - is standard input.")]


def read_config(file: Path | None, mailbox: Path | None) -> "Config":
    from mailaudit.config import Config, default_config_file, load_config

    return Config() if mailbox and not file else load_config(file or default_config_file())


def state_dir(state: Path | None) -> Path:
    from mailaudit.config import default_state_dir

    return state or default_state_dir()


def workspaces(
    config: Path | None,
    state: Path | None,
    account: str | None,
    mailbox: Path | None,
    embedder: EmbedderName | None = None,
) -> list["Workspace"]:
    return settings_and_workspaces(config, state, account, mailbox, embedder)[1]


def settings_and_workspaces(
    config: Path | None,
    state: Path | None,
    account: str | None,
    mailbox: Path | None,
    embedder: EmbedderName | None = None,
) -> tuple["Config", list["Workspace"]]:
    from mailaudit.config import default_config_file
    from mailaudit.jobs.admin.roster import Roster

    settings = read_config(config, mailbox)
    embedding = settings.embedding.model_copy(update={"embedder": embedder} if embedder else {})
    roster = Roster(state_dir(state), progress_bar, embedding)
    if mailbox:
        works = roster.at(mailbox, config, account)
    else:
        works = roster.configured(settings, config or default_config_file(), account)
    log.debug("The state is in %s. Accounts: %s.", state_dir(state), ", ".join(work.name for work in works))
    return settings, works


def only_one(works: list["Workspace"]) -> "Workspace":
    if len(works) > 1:
        raise UsageError(f"Choose an account with --account: {', '.join(work.name for work in works)}.")
    return works[0]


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


@contextmanager
def files_in(files: list[str], *, one_message: bool = True) -> Iterator[Iterator[tuple[str, bytes]]]:
    """A file that is of no use does not stop the others, but decides the exit code."""
    useless = []

    def read() -> Iterator[tuple[str, bytes]]:
        for file in files:
            try:
                yield file, read_file(file, one_message=one_message)
            except UsageError as error:
                log.error("mailaudit: %s", error)
                useless.append(file)

    yield read()
    if useless:
        raise typer.Exit(UsageError.exit_code)


def read_file(file: str, *, one_message: bool = True) -> bytes:
    """one_message: whether to refuse a file that holds none, or several."""
    from mailaudit.sources.local.formats.mbox import holds_several
    from mailaudit.sources.local.message_file import message_in
    from mailaudit.sources.local.unreadable import Unreadable

    name = "Standard input" if file == "-" else file
    try:
        with nullcontext(sys.stdin.buffer) if file == "-" else Path(file).open("rb") as stream:
            raw = message_in(stream, "FILE" if file == "-" else file)
    except Unreadable as error:
        raise UsageError(f"{name}: {error}.") from None
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}. Give a file that holds one message.") from None
    if one_message and not raw.removeprefix(codecs.BOM_UTF8).strip():
        raise UsageError(f"{name} is empty. Give one message.")
    if one_message and holds_several(raw):
        raise UsageError(f"{name} is an mbox of several messages. Give one at a time, as `formail -s` does.")
    return raw


def ids_of(works: list["Workspace"], names: list[str] | None) -> list[str]:
    from mailaudit.jobs.sync.naming import as_ids
    from mailaudit.text.message import read_message

    return as_ids(works, [read_message(read_file(name)).envelope if name == "-" else name for name in names or ()])
