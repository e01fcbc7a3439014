"""The routes for the accounts, their folders, and the daemon."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Annotated

from fastapi import Request, Response

from mailaudit.accounts.problems import is_failing
from mailaudit.admin.health import Health
from mailaudit.admin.pairing import Session, start_session
from mailaudit.admin.status import status
from mailaudit.folders.folder import Folder
from mailaudit.folders.names import system_use
from mailaudit.organise.folders import FollowedFolder, followed_folders
from mailaudit.progress import READING_MAIL
from mailaudit.server.bridge.handle import AccountHandle
from mailaudit.server.bridge.routing import Handles, daemon_of, new_router
from mailaudit.store.account import AccountStore
from mailaudit.sync.records import ListedFolders, SeenTrash
from mailaudit.views.row import Row, described

router = new_router()


# A sync of fewer messages is over before it is worth showing.
SHOWN_FROM = 100


@dataclass(frozen=True)
class Reading(Row):
    folder: str
    done: int
    total: int
    seconds_left: int | None


@dataclass(kw_only=True)
class AccountStatus(Health):
    user: str
    on_disk: bool
    movable: Annotated[bool, described("Whether the bridge can move its mail")]
    ready: Annotated[bool, described("Whether the account is learnt. Early suggestions may come before")]
    reading: Annotated[Reading | None, described("How far a first or large sync has got")]
    sign_in_as: Annotated[str | None, described("If signing in again might mend its problem: its name for `setup`")]
    trash: Annotated[str | None, described("Its path. A move may name it, though it is not followed")]
    listed: Annotated[list[str], described("Every folder's path, also of those that are not followed")]


@dataclass(frozen=True)
class Status(Row):
    version: str
    accounts: list[AccountStatus]
    settings_problem: Annotated[str, described("Why the configuration file is not in force; empty if it is")]
    connecting: Annotated[list[str], described("The codes of the clients that ask for a token")]
    demo: bool


@router.get("/status")
def get_status(request: Request, handles: Handles) -> Status:
    """How the daemon and each account are doing."""
    daemon, accounts = daemon_of(request), [_status_of(request, handle) for handle in handles]
    connecting = request.app.state.connecting.codes()
    return Status(version("mailaudit"), accounts, daemon.settings_problem, connecting, daemon.is_demo)


def _status_of(request: Request, handle: AccountHandle) -> AccountStatus:
    work, count, config = handle.work, handle.reading, request.app.state.config
    reading = Reading(count.folder, count.done, count.total, count.seconds_left) if count.task == READING_MAIL else None
    health = status(work, config.schedule, daemon=True, is_reading=bool(reading and reading.done >= SHOWN_FROM))
    with work.store() as store:
        may_sign_in = work.account.host and daemon_of(request).file and is_failing(store, "sync")
        listed, trash = store.records.get(ListedFolders).paths or [], _trash_of(store)
    return AccountStatus(
        **vars(health),
        user=work.account.user,
        on_disk=bool(work.account.mailbox),
        movable=work.account.takes_changes,
        ready=handle.model.ready,
        reading=reading if reading and reading.total >= (SHOWN_FROM if health.last_sync else 1) else None,
        sign_in_as=work.name if may_sign_in and health.problems else None,
        trash=trash,
        listed=listed,
    )


def _trash_of(store: AccountStore) -> str | None:
    uses = store.records.get(SeenTrash).special_uses
    paths = (path for path, use in uses.items() if system_use(Folder(path.encode(), path, use)) == "trash")
    return min(paths, key=len, default=None)


@router.get("/folders")
def get_folders(handles: Handles) -> list[FollowedFolder]:
    """The folders that mailaudit follows."""
    for handle in handles:
        handle.model.settle()
    return [folder for handle in handles for folder in followed_folders(handle.work)]


@router.post("/sync", status_code=202, responses={200: {"description": "With wait: it is done"}})
def post_sync(handles: Handles, response: Response, wait: bool = False) -> None:
    """Asks for a sync soon, as after moving mail yourself. With wait, returns once the model has learnt from it."""
    for handle in handles:
        if wait:
            handle.sync_now()
            handle.model.catch_up()
            response.status_code = 200
        else:
            handle.sync_soon()


@router.post("/audit", status_code=202)
def post_audit(handles: Handles) -> None:
    """Asks for an audit soon. It is done when `last_audit` changes."""
    for handle in handles:
        handle.audit_soon()


@router.post("/session")
def post_session(request: Request) -> Session:
    """Trades the short-lived token of a link for one that lasts 12 hours."""
    return {"token": start_session(daemon_of(request).state, request.state.client)}
