"""The routes for suggestions, findings, moves and the daemon."""

import time
from collections.abc import Mapping
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import Query, Request, Response
from starlette.concurrency import run_in_threadpool

from mailaudit.bridge import requests
from mailaudit.bridge.routing import Handles, OneHandle, handle_of, new_router, numbers_of
from mailaudit.domain import JointSuggestions
from mailaudit.errors import UsageError
from mailaudit.jobs.admin.pairing import start_session
from mailaudit.jobs.admin.status import status
from mailaudit.jobs.answers.keep import keep
from mailaudit.jobs.answers.open import open_findings
from mailaudit.jobs.moves.history import history
from mailaudit.jobs.moves.move import announce, move
from mailaudit.jobs.moves.undo import undo
from mailaudit.report import rows, schema
from mailaudit.sources.base import encode_folder_path

_RAW_MESSAGE = {"requestBody": {"required": True, "content": {"message/rfc822": {"schema": {"type": "string"}}}}}
router = new_router()


@router.get("/status")
def get_status(request: Request, handles: Handles) -> schema.Status:
    accounts: list[schema.AccountStatus] = []
    for handle in handles:
        account, state = handle.work.account, status(handle.work, request.app.state.schedule, daemon=True)
        accounts.append(
            {
                **rows.health_row(state),
                "user": account.user,
                "on_disk": bool(account.mailbox),
                "movable": account.takes_changes,
                "ready": handle.model.ready,
                "obstacle": state.obstacle,
            }
        )
    return {"version": version("mailaudit"), "accounts": accounts}


@router.post("/identify", openapi_extra=_RAW_MESSAGE)
async def identify(request: Request) -> schema.Mail:
    """The id of the raw message in the body. A Message-ID will not do: two messages can share one."""
    from mailaudit.text.message import read_message

    return rows.mail_row((await run_in_threadpool(read_message, await request.body())).envelope)


@router.post("/suggest", openapi_extra=_RAW_MESSAGE)
async def suggest(
    request: Request, handle: OneHandle, count: Annotated[int, Query(ge=1, le=10)] = 3
) -> schema.Suggestions:
    """The best folders for the raw message in the body. Its first megabyte is enough."""
    if not (raw := await request.body()):
        raise UsageError("The body is empty. Send one raw message.")
    [ranking] = await run_in_threadpool(handle.model.suggest, [raw], count)
    return rows.suggestions_row(ranking, handle.work.name)


@router.post("/suggest/several")
def suggest_several(request: Request, asked: requests.Several) -> schema.JointSuggestions:
    """The best folders for each of these messages, and for all of them together."""
    handle = handle_of(request, asked.account)
    joint = JointSuggestions(handle.model.suggest(asked.messages, asked.count))
    return rows.joint_suggestions_row(joint, handle.work.name)


@router.get("/inbox")
def get_inbox(request: Request, handle: OneHandle) -> list[schema.Unfiled]:
    """The newest 500 messages in the inbox, each with its best folder."""
    unfiled = handle.model.sort_inbox()
    with handle.work.store() as store:
        shown = ((envelope.fingerprint, folder, ranking.suggestions[0].folder) for envelope, folder, ranking in unfiled)
        handle.shown.remember(store, request.state.client.id, "inbox", shown)
    return [rows.unfiled_row(*one) for one in unfiled]


@router.get("/findings")
def get_findings(request: Request, handles: Handles) -> schema.Findings:
    audits = []
    for handle in handles:
        with handle.work.store() as store:
            audits.append(open_findings(store, handle.work.name))
            shown = ((one.envelope.fingerprint, one.folder, one.suggested) for one in audits[-1].findings)
            handle.shown.remember(store, request.state.client.id, "findings", shown)
    return rows.findings_row(audits)


@router.get("/folders", response_model=list[schema.FolderWithRole | schema.Folder])
def get_folders(handles: Handles, roles: bool = False) -> Any:
    """The folders that mailaudit follows. Working out their roles takes a second or two in a large account."""
    listed: list[Mapping[str, Any]] = []
    for handle in handles:
        handle.model.settle()
        if roles:
            from mailaudit.jobs.organise.folders import mirrored_folders

            listed += mirrored_folders(handle.work)
        else:
            with handle.work.store() as store:
                listed += [{"account": handle.work.name, "folder": one.folder.path} for one in store.folders.present()]
    return [{**row, "encoded": encode_folder_path(row["folder"])} for row in listed]


@router.post("/answers")
def post_answer(request: Request, answer: requests.Answer) -> list[schema.Rule]:
    """Says that these messages are fine where they are."""
    handle = handle_of(request, answer.account)
    with handle.work.store() as store:
        rules = keep(store, numbers_of(handle, answer.ids), answer.keep, forget=answer.forget)
    return [rows.rule_row(rule, handle.work.name) for rule in rules]


@router.post("/moves")
def post_moves(request: Request, asked: requests.Move) -> list[schema.Moved]:
    """Moves exactly these messages, as one batch."""
    handle = handle_of(request, asked.account)
    with handle.work.store() as store:
        wishes = handle.shown.wishes(
            store, request.state.client.id, numbers_of(handle, asked.ids), use_up=not asked.dry_run
        )
    moved = move(handle.work, wishes, asked.to, source=asked.source, create=asked.create, dry_run=asked.dry_run)
    handle.model.refresh()
    return [rows.moved_row(one, handle.work.name) for one in moved]


@router.post("/moves/announce")
def post_announcement(request: Request, asked: requests.Announcement) -> schema.Announced:
    """Call it before you move mail yourself. The moves that a sync then sees are one batch, which `undo` knows."""
    handle, since = handle_of(request, asked.account), time.time()
    with handle.work.store() as store:
        batch = announce(store, ((one.message_id, one.to) for one in asked.moves))
    handle.model.expect_moves(since)
    return {"batch": batch}


@router.post("/undo")
def post_undo(request: Request, asked: requests.Undo) -> list[schema.Moved]:
    handle = handle_of(request, asked.account)
    undone = undo(handle.work, asked.ids, asked.batch, dry_run=asked.dry_run, answers=False)
    if not undone.moved:
        raise UsageError("There is no move left to undo.")
    handle.model.refresh()
    return [rows.moved_row(one, handle.work.name) for one in undone.moved]


@router.get("/history")
def get_history(
    handle: OneHandle,
    limit: Annotated[int, Query(ge=1, le=1000)] = 30,
    before: Annotated[int | None, Query(ge=1, lt=1 << 63, description="The last batch of the page before")] = None,
    arrivals: bool = False,
) -> list[schema.Batch]:
    """Who changed what, the latest first."""
    return [rows.batch_row(one, handle.work.name) for one in history(handle.work, limit, before, arrivals=arrivals)]


@router.post("/history/undo")
def post_history_undo(request: Request, asked: requests.UndoBatch) -> schema.Undone:
    """Takes back any batch of moves or answers, whoever made it."""
    handle = handle_of(request, asked.account)
    undone, account = undo(handle.work, batch=asked.batch, dry_run=asked.dry_run), handle.work.name
    handle.model.refresh()
    return {
        "moved": [rows.moved_row(one, account) for one in undone.moved],
        "rules": [rows.rule_row(one, account) for one in undone.rules],
    }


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
def post_session(request: Request) -> schema.Session:
    """Trades the short-lived token of `mailaudit review --web` for one that lasts 12 hours."""
    return {"token": start_session(request.app.state.directory, request.state.client)}
