"""The API's routes."""

from importlib.metadata import version
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool

from mailaudit.bridge import schemas
from mailaudit.bridge.handle import AccountHandle
from mailaudit.errors import UsageError
from mailaudit.jobs import answers, move, status
from mailaudit.jobs.answers.lookup import locate
from mailaudit.jobs.answers.open import open_findings
from mailaudit.report import rows
from mailaudit.sources.base import encode_folder_path
from mailaudit.store import tokens

SESSION_SECONDS = 12 * 3600

_FAILURES = {
    400: "A wrong request",
    401: "No valid token",
    413: "Too large",
    502: "The mail server failed",
    503: "Still learning",
}
router = APIRouter(
    prefix="/api/v1",
    # The guard checks the token; this puts it in the description.
    dependencies=[Depends(HTTPBearer(auto_error=False))],
    responses={code: {"model": schemas.Failure, "description": text} for code, text in _FAILURES.items()},
)


def _handles(request: Request, account: str | None = None) -> list[AccountHandle]:
    handles: dict[str, AccountHandle] = request.app.state.handles
    if account is not None and account not in handles:
        raise UsageError(f"There is no account {account!r}. Choose from: {', '.join(handles)}.")
    return list(handles.values()) if account is None else [handles[account]]


def _handle(request: Request, account: str | None = None) -> AccountHandle:
    handle, *others = _handles(request, account)
    if others:
        raise UsageError("There are several accounts. Name one in `account`.")
    return handle


Handles = Annotated[list[AccountHandle], Depends(_handles)]
OneHandle = Annotated[AccountHandle, Depends(_handle)]


def _numbers(handle: AccountHandle, ids: list[str]) -> list[int]:
    return list(dict.fromkeys(locate([handle.work], id_)[1] for id_ in ids))


@router.get("/status", response_model=schemas.Status)
def get_status(request: Request, handles: Handles) -> Any:
    accounts = []
    for handle in handles:
        handle.model.refresh()
        with handle.work.store() as store:
            obstacle = store.notes.get("obstacle", "")
        facts = {
            "user": handle.work.account.user,
            "on_disk": bool(handle.work.account.mailbox),
            "ready": handle.model.ready,
        }
        state = status.status(handle.work, request.app.state.schedule, daemon=True)
        accounts.append(rows.status_row(state) | facts | {"obstacle": obstacle})
    return {"version": version("mailaudit"), "accounts": accounts}


@router.post(
    "/suggest",
    response_model=schemas.Suggestions,
    openapi_extra={"requestBody": {"required": True, "content": {"message/rfc822": {"schema": {"type": "string"}}}}},
)
async def suggest(request: Request, handle: OneHandle, count: Annotated[int, Query(ge=1, le=10)] = 3) -> Any:
    """The best folders for the raw message in the body. Its first megabyte is enough."""
    return {
        "account": handle.work.name,
        "suggestions": await run_in_threadpool(handle.model.suggest, await request.body(), count),
    }


@router.get("/inbox", response_model=list[schemas.Unfiled])
def get_inbox(handle: OneHandle) -> Any:
    """The newest 500 messages in the inbox, each with its best folder."""
    return handle.model.sort_inbox()


@router.get("/findings", response_model=schemas.Findings)
def get_findings(handles: Handles) -> Any:
    findings, advice = [], []
    for handle in handles:
        with handle.work.store() as store:
            left = open_findings(store, handle.work.name)
        findings += [rows.finding_row(one, left.account) for one in left.findings]
        advice += rows.advice_rows(left)
    return {
        "findings": sorted(findings, key=lambda row: -row["confidence"]),
        "proposals": [row for row in advice if row["kind"] == "new_folder"],
        "twins": [row for row in advice if row["kind"] == "twins"],
    }


@router.get("/folders", response_model=list[schemas.FolderWithRole | schemas.Folder])
def get_folders(handles: Handles, roles: bool = False) -> Any:
    """The folders that mailaudit follows. Working out their roles takes a second or two in a large account."""
    listed: list[rows.Row] = []
    for handle in handles:
        if roles:
            from mailaudit.jobs.organise.folders import mirrored_folders

            listed += mirrored_folders(handle.work)
        else:
            with handle.work.store() as store:
                listed += [{"account": handle.work.name, "folder": one.folder.path} for one in store.mirror.folders()]
    return [row | {"encoded": encode_folder_path(row["folder"])} for row in listed]


@router.post("/answers", response_model=list[schemas.Rule])
def post_answer(request: Request, answer: schemas.Answer) -> Any:
    """Says that these messages are fine where they are."""
    handle = _handle(request, answer.account)
    with handle.work.store() as store:
        return answers.keep(store, _numbers(handle, answer.ids), answer.keep, forget=answer.forget)


@router.post("/moves", response_model=list[schemas.Moved])
def post_moves(request: Request, asked: schemas.Move) -> Any:
    """Moves exactly these messages on the server, as one batch."""
    handle = _handle(request, asked.account)
    moved = move.move(handle.work, _numbers(handle, asked.ids), asked.to, create=asked.create, dry_run=asked.dry_run)
    handle.model.refresh()
    return [rows.moved_row(one, handle.work.name) for one in moved]


@router.post("/undo", response_model=list[schemas.Moved])
def post_undo(request: Request, asked: schemas.Undo) -> Any:
    handle = _handle(request, asked.account)
    moved = move.undo(handle.work, asked.ids, asked.batch, dry_run=asked.dry_run)
    handle.model.refresh()
    return [rows.moved_row(one, handle.work.name) for one in moved]


@router.post("/sync", status_code=202)
def post_sync(handles: Handles) -> None:
    """Asks for a sync soon, as after moving mail yourself."""
    for handle in handles:
        handle.sync_soon()


@router.post("/audit", status_code=202)
def post_audit(handles: Handles) -> None:
    """Asks for an audit soon. It is done when `last_audit` changes."""
    for handle in handles:
        handle.audit_soon()


@router.post("/session", response_model=schemas.Session)
def post_session(request: Request) -> Any:
    """Trades the short-lived token of `mailaudit review --web` for one that lasts 12 hours."""
    client, state = request.state.client, request.app.state.directory
    if (
        not client.expires
        or client.expires - client.created >= SESSION_SECONDS - 1
        or not tokens.revoke(state, client.id)
    ):
        raise UsageError("This token is not for trading. Use it as it is.")
    return {"token": tokens.issue_token(state, client.name, SESSION_SECONDS)}
