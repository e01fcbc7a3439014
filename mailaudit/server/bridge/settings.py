"""The routes for adding an account, and for the settings."""

import os
from dataclasses import dataclass
from datetime import time
from pathlib import Path
from typing import Annotated, Literal

from fastapi import Request
from pydantic import Field, StrictInt

from mailaudit.admin import settings
from mailaudit.admin.config_file import read_config
from mailaudit.admin.service import run as service
from mailaudit.admin.setup.conversation import Conversation, SetupStep
from mailaudit.admin.setup.locate import Locator
from mailaudit.admin.setup.run import add_account
from mailaudit.config import AutoFile, path_as_name
from mailaudit.errors import UsageError
from mailaudit.server.bridge.routing import Body, BodyOfNoAccount, Handles, daemon_of, new_router
from mailaudit.store.tokens import Client, clients
from mailaudit.views.row import Row, described

router = new_router()

FolderPaths = list[Annotated[str, Field(min_length=1, max_length=1000)]]


@dataclass(frozen=True)
class CurrentSettings(Row):
    """Those in force."""

    file: Annotated[str | None, described("Null if the daemon goes by none, so that nothing can be changed")]
    accounts: list[settings.AccountSettings]
    deliver: Literal["imap", "smtp", "none"]
    smtp_to: Annotated[str, described("Where delivery by SMTP goes; empty unless the file has set that up")]
    at: Annotated[str, described("The time of the daily audit and digest")]
    autostart: Annotated[bool, described("Whether the daemon starts at sign-in")]
    clients: Annotated[list[Client], described("What is paired")]


class ChangeAccount(Body):
    account: str
    auto_file: AutoFile | None = None
    exclude: FolderPaths = Field([], description="Folders to leave out. What is stored of them is erased")
    include: FolderPaths = Field([], description="Folders, or entries of `exclude`, to leave out no longer")


class RemoveAccount(Body):
    account: str


class ChangeSettings(BodyOfNoAccount):
    deliver: Literal["imap", "smtp", "none"] | None = None
    at: time | None = None
    autostart: bool | None = None


class BeginSetup(Body):
    account: str | None = Field(None, description="One to sign in to again")
    on_disk: bool = False


class AnswerSetup(BodyOfNoAccount):
    question: str = Field(description="Its id")
    answer: str | StrictInt | list[str]


@router.get("/settings")
def get_settings(request: Request, handles: Handles) -> CurrentSettings:
    """The settings that are in force."""
    daemon, config = daemon_of(request), request.app.state.config
    return CurrentSettings(
        path_as_name(daemon.file) if daemon.file else None,
        settings.account_settings(config, [handle.work for handle in handles]),
        config.digest.deliver,
        config.digest.to if config.digest.smtp_host else "",
        f"{config.schedule.at:%H:%M}",
        not daemon.is_demo and service.state(daemon.state).installed,
        [client for client in clients(daemon.state) if not client.expires],
    )


@router.post("/settings")
def post_settings(request: Request, asked: ChangeSettings) -> None:
    """Writes these to the configuration file. They are in force for the next request."""
    if asked.deliver or asked.at is not None:
        settings.change_digest(_file(request), asked.deliver, asked.at)
    if asked.autostart is not None:
        service.start_at_sign_in(_real_file(request), daemon_of(request).state, asked.autostart)


@router.post("/settings/account")
def post_account_settings(request: Request, asked: ChangeAccount) -> None:
    """Changes which of an account's folders are left out, and whether it files by itself."""
    settings.change_account(_file(request), asked.account, asked.auto_file, asked.exclude, asked.include)


@router.post("/settings/remove")
def post_account_removal(request: Request, asked: RemoveAccount) -> None:
    """Takes an account out of the configuration. What is stored of it stays until `mailaudit erase`."""
    settings.remove_account(_real_file(request), asked.account)


@router.post("/setup")
def post_setup(request: Request, asked: BeginSetup) -> SetupStep:
    """Begins the questions of `mailaudit setup`, and ends any that were under way. No mail is read before the last."""
    file, daemon = _real_file(request), daemon_of(request)
    if asked.account is not None and (asked.on_disk or asked.account not in read_config(file).accounts):
        raise UsageError("There is no such account to sign in to.")

    def run(user: Conversation) -> str:
        may_look_up = os.environ.get("MAILAUDIT_LOOKUP", "").lower() not in ("0", "false", "f", "no", "n", "off")
        locator = Locator(user, None, may_look_up)
        name, *_ = add_account(
            file, asked.account, None, locator.on_disk() if asked.on_disk else {}, locator, device=False
        )
        settings.settle_the_digest(file)
        daemon.take_up_afresh(name)
        return name

    post_setup_end(request)
    request.app.state.setup = conversation = Conversation(run)
    return conversation.step()


@router.get("/setup")
def get_setup(request: Request) -> SetupStep:
    """The question that waits. One account is set up at a time, and a question waits for half an hour."""
    return conversation.step() if (conversation := request.app.state.setup) else SetupStep()


@router.post("/setup/answer")
def post_setup_answer(request: Request, asked: AnswerSetup) -> SetupStep:
    """Answers that question, and gives the next."""
    if not (conversation := request.app.state.setup):
        raise UsageError("No account is being set up. Begin again.")
    conversation.answer(asked.question, asked.answer)
    return conversation.step()


@router.post("/setup/end")
def post_setup_end(request: Request) -> SetupStep:
    """Unless the last question was answered, no account is added and no secret is kept."""
    conversation, request.app.state.setup = request.app.state.setup, None
    if conversation:
        conversation.abandon()
    return SetupStep()


def _file(request: Request) -> Path:
    if not (file := daemon_of(request).file):
        raise UsageError("This daemon was started with --mailbox or --account, so its settings cannot be changed here.")
    return file


def _real_file(request: Request) -> Path:
    if daemon_of(request).is_demo:
        raise UsageError("The demo leaves nothing behind. For your own mail, run `mailaudit start`.")
    return _file(request)
