"""What all routes share."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, Request
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field
from typing_extensions import TypedDict  # pydantic needs this one before Python 3.12

from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import UsageError
from mailaudit.findings.lookup import locate_all
from mailaudit.plans.moved import Moved
from mailaudit.progress import no_progress
from mailaudit.server.bridge.handle import AccountHandle, Daemon
from mailaudit.views.row import described
from mailaudit.workers import Worker

Result = TypeVar("Result")


class Failure(TypedDict):
    detail: Annotated[str, described("What went wrong, and the remedy")]


MAX_IDS, MAX_PAGE = 50_000, 5000
_FAILURES = {
    400: "A wrong request",
    401: "No valid token",
    413: "Too large",
    429: "Too many requests at once",
    502: "The mail server failed",
    503: "Still learning",
}


def new_router() -> APIRouter:
    return APIRouter(
        prefix="/api/v1",
        # The guard checks the token; this puts it in the description.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={code: {"model": Failure, "description": text} for code, text in _FAILURES.items()},
    )


class BodyOfNoAccount(BaseModel):
    """The body of a request. Bodies are a public interface."""

    model_config = ConfigDict(extra="forbid")


class Body(BodyOfNoAccount):
    account: str | None = Field(None, description="Needed if there are several")


def daemon_of(request: Request) -> Daemon:
    return request.app.state.daemon


def handles_of(request: Request, account: str | None = None) -> list[AccountHandle]:
    daemon_of(request).follow_settings()
    handles: dict[str, AccountHandle] = request.app.state.handles
    if account is not None and account not in handles:
        raise UsageError(f"There is no account {account!r}. Choose from: {', '.join(handles)}.")
    return list(handles.values()) if account is None else [handles[account]]


def handle_of(request: Request, account: str | None = None) -> AccountHandle:
    if not (handles := handles_of(request, account)):
        raise UsageError("There is no account yet. Add one on the page that `mailaudit start` opens.")
    handle, *others = handles
    if others:
        raise UsageError("There are several accounts. Name one in `account`.")
    return handle


Handles = Annotated[list[AccountHandle], Depends(handles_of)]
OneHandle = Annotated[AccountHandle, Depends(handle_of)]


def learnt(handle: AccountHandle, moves: list[Moved]) -> list[Moved]:
    handle.model.refresh()
    return moves


def numbers_of(handle: AccountHandle, ids: list[str]) -> list[int]:
    return locate_all([handle.work], ids, threads=False)[0][1]


def in_a_worker(job: Callable[..., Result], work: Workspace, *arguments: object) -> Result:
    """For what reads much of the mail, and would slow the daemon or leave it large."""
    with closing(Worker()) as worker:
        return worker.call(job, replace(work, progress=no_progress), *arguments)
