"""The routes for the accounts, their folders, and the daemon."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Annotated

from fastapi import Request, Response

from mailaudit.admin.health import Health
from mailaudit.admin.pairing import Session, start_session
from mailaudit.admin.status import status
from mailaudit.organise.folders import FollowedFolder, followed_folders
from mailaudit.server.bridge.routing import Handles, new_router
from mailaudit.views.row import Row, described

router = new_router()


@dataclass(kw_only=True)
class AccountStatus(Health):
    user: str
    on_disk: bool
    movable: Annotated[bool, described("Whether the bridge can move its mail")]
    ready: Annotated[bool, described("Whether the account is learnt. Early suggestions may come before")]


@dataclass(frozen=True)
class Status(Row):
    version: str
    accounts: list[AccountStatus]


@router.get("/status")
def get_status(request: Request, handles: Handles) -> Status:
    accounts = [
        AccountStatus(
            **vars(status(handle.work, request.app.state.schedule, daemon=True)),
            user=handle.work.account.user,
            on_disk=bool(handle.work.account.mailbox),
            movable=handle.work.account.takes_changes,
            ready=handle.model.ready,
        )
        for handle in handles
    ]
    return Status(version("mailaudit"), accounts)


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
    """Trades the short-lived token of `mailaudit review --web` for one that lasts 12 hours."""
    return {"token": start_session(request.app.state.directory, request.state.client)}
