"""The routes for moves, undo and history."""

import time
from typing import Annotated

from fastapi import Query, Request
from pydantic import BaseModel, Field

from mailaudit.bridge import requests
from mailaudit.bridge.routing import Handles, OneHandle, handle_of, new_router, numbers_of
from mailaudit.errors import UsageError
from mailaudit.jobs.moves.groups import Group, move_groups
from mailaudit.jobs.moves.history import history
from mailaudit.jobs.moves.move import announce, move
from mailaudit.jobs.moves.undo import undo
from mailaudit.report import rows, schema

router = new_router()


class MoveGroup(BaseModel):
    source: str | None = Field(None, description="Where they must still be. By default where they were last seen")
    to: str
    ids: list[str] = Field(min_length=1)


class MoveSeveral(requests.Request):
    groups: list[MoveGroup] = Field(min_length=1, max_length=requests.MAX_IDS)
    create: bool = False
    unseen: bool = Field(False, description="The user has not looked at each, so that they are no evidence yet")
    settled: bool = Field(False, description="The user has chosen them from all their like, so no more are offered")


@router.post("/moves")
def post_moves(request: Request, asked: requests.Move) -> list[schema.Moved]:
    """Moves exactly these messages, as one batch."""
    handle = handle_of(request, asked.account)
    with handle.work.store() as store:
        wishes = handle.shown.wishes(
            store, request.state.client.id, numbers_of(handle, asked.ids), use_up=not asked.dry_run
        )
    moved = move(handle.metered, wishes, asked.to, source=asked.source, create=asked.create, dry_run=asked.dry_run)
    handle.model.refresh()
    return [rows.moved_row(one, handle.work.name) for one in moved]


@router.post("/moves/several")
def post_several_moves(request: Request, asked: MoveSeveral) -> list[schema.Moved]:
    """Moves each group of messages to its own folder, all as one batch."""
    handle = handle_of(request, asked.account)
    groups = [Group(one.source, one.to, one.ids) for one in asked.groups]
    moved = move_groups(handle.metered, groups, create=asked.create, unseen=asked.unseen, settled=asked.settled)
    handle.model.refresh()
    return [rows.moved_row(one, handle.work.name) for one in moved]


@router.get("/moves/progress")
def get_progress(handles: Handles) -> list[schema.Working]:
    """For each account in which a move or an undo is under way."""
    return [
        {"account": one.work.name, "done": one.meter.done, "total": one.meter.total}
        for one in handles
        if one.meter.total
    ]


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
    undone = undo(handle.metered, asked.ids, asked.batch, dry_run=asked.dry_run, answers=False)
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
    undone, account = undo(handle.metered, batch=asked.batch, dry_run=asked.dry_run), handle.work.name
    handle.model.refresh()
    return {
        "moved": [rows.moved_row(one, account) for one in undone.moved],
        "rules": [rows.rule_row(one, account) for one in undone.rules],
    }
