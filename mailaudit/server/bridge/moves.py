"""The routes for moves, undo and history."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query, Request
from pydantic import BaseModel, Field

from mailaudit.errors import UsageError
from mailaudit.findings.answer import Answer
from mailaudit.plans.announced import announce
from mailaudit.plans.history import Batch, MessageEvent, history, messages_of
from mailaudit.plans.move import Route, move, routes_of
from mailaudit.plans.moved import Moved
from mailaudit.plans.undo import undo
from mailaudit.server.bridge.routing import MAX_IDS, Body, Handles, OneHandle, handle_of, learnt, new_router, numbers_of
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind
from mailaudit.store.events import ANSWERS
from mailaudit.views.row import Row, described

router = new_router()


class MoveGroup(BaseModel):
    source: str | None = Field(None, description="Where they must still be. By default where they were last seen")
    to: str
    ids: list[str] = Field(min_length=1)


class Move(Body):
    ids: list[str] = Field([], max_length=MAX_IDS)
    to: str | None = Field(None, description="For ids. By default each finding's suggested folder")
    source: str | None = Field(None, description="For ids: where they must still be. By default where they are")
    groups: list[MoveGroup] = Field([], max_length=MAX_IDS, description="In place of ids: each to its own folder")
    create: bool = False
    dry_run: bool = False
    unseen: bool = Field(False, description="The user has not looked at each, so that they are no evidence yet")
    settled: bool = Field(False, description="The user has chosen them from all their like, so no more are offered")


class Intent(BaseModel):
    message_id: str = Field(max_length=1000, description="Without angle brackets; empty if it has none")
    to: str


class Announcement(Body):
    moves: list[Intent] = Field(min_length=1, max_length=MAX_IDS)


class Undo(Body):
    ids: list[str] = Field([], max_length=MAX_IDS)
    batch: int | None = Field(None, description="Without ids or a batch, the last batch")
    dry_run: bool = False


@dataclass(frozen=True)
class Working(Row):
    account: str
    done: int
    total: int


@dataclass(frozen=True)
class Announced(Row):
    batch: int


@dataclass(frozen=True)
class HistoryRow(Batch):
    about: Annotated[list[str], described("Of answers: the senders, or the other folders of the pairs")]


@router.post("/moves")
def post_moves(request: Request, asked: Move) -> list[Moved]:
    """Moves exactly these messages, as one batch."""
    if bool(asked.ids) == bool(asked.groups) or (asked.groups and (asked.to or asked.source)):
        raise UsageError("Give either `ids`, or `groups` with their own `to` and `source`.")
    handle, groups = handle_of(request, asked.account), ((group.source, group.to, group.ids) for group in asked.groups)
    routes, refused = routes_of(handle.work, groups, create=asked.create)
    routes += map(Route, numbers_of(handle, asked.ids) if asked.ids else ())
    moves = move(
        handle.counted,
        routes,
        asked.to,
        source=asked.source,
        create=asked.create,
        dry_run=asked.dry_run,
        unseen=asked.unseen,
        settled=asked.settled,
        by_a_job=asked.unseen or asked.settled,
    )
    return learnt(handle, moves + refused)


@router.get("/moves/progress")
def get_progress(handles: Handles) -> list[Working]:
    """For each account in which a move or an undo is under way."""
    return [
        Working(handle.work.name, handle.progress.done, handle.progress.total)
        for handle in handles
        if handle.progress.total
    ]


@router.post("/moves/announce")
def post_announcement(request: Request, asked: Announcement) -> Announced:
    """Call it before you move mail yourself. The moves that a sync then sees are one batch, which `undo` knows."""
    handle = handle_of(request, asked.account)
    with handle.work.store() as store:
        since, batch = store.now(), announce(store, ((intent.message_id, intent.to) for intent in asked.moves))
    handle.model.expect_moves(since)
    return Announced(batch)


@router.post("/undo")
def post_undo(request: Request, asked: Undo) -> list[Moved] | list[Answer]:
    """Takes back moves, or any batch of moves, deletions, answers or rules, whoever made it."""
    handle = handle_of(request, asked.account)
    undone = undo(handle.counted, asked.ids, asked.batch, dry_run=asked.dry_run)
    if not (undone.moved or undone.answers or undone.has_folders or undone.rules):
        raise UsageError("There is no move left to undo.")
    return learnt(handle, undone.moved) or undone.answers


@router.get("/history")
def get_history(
    handle: OneHandle,
    limit: Annotated[int, Query(ge=1, le=1000)] = 30,
    before: Annotated[int | None, Query(ge=1, lt=1 << 63, description="The last batch of the page before")] = None,
    arrivals: bool = False,
) -> list[HistoryRow]:
    """Who changed what, the latest first."""
    batches = history(handle.work, limit, before, arrivals=arrivals)
    with handle.work.store() as store:
        return [HistoryRow(**vars(batch), about=_answered_in(store, batch)) for batch in batches]


def _answered_in(store: AccountStore, batch: Batch) -> list[str]:
    if batch.kind not in ANSWERS:
        return []
    paths, details = store.folders.paths(), (event.detail for event in store.events.of_batch(batch.number))
    named = (paths[d["what"]] if d["keep"] == AnswerKind.PAIR else d["what"] for d in details if "what" in d)
    return list(dict.fromkeys(named))


@router.get("/history/messages")
def get_messages_of_batch(handle: OneHandle, batch: Annotated[int, Query(ge=1, lt=1 << 63)]) -> list[MessageEvent]:
    """Every message of one batch, with where it came from and went."""
    if (rows := messages_of(handle.work, batch)) is None:
        raise UsageError(f"There is no batch {batch}.")
    return rows
