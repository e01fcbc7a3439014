"""The routes that say what a message is, and where it belongs."""

from contextlib import suppress
from typing import Annotated

from fastapi import Query, Request
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from mailaudit.bridge import requests
from mailaudit.bridge.routing import OneHandle, handle_of, new_router, numbers_of
from mailaudit.domain import JointSuggestions, Ranking
from mailaudit.errors import StillLearning, UsageError
from mailaudit.jobs.answers.lookup import lying_in
from mailaudit.report import rows, schema
from mailaudit.text.message import read_message

_RAW_MESSAGE = {"requestBody": {"required": True, "content": {"message/rfc822": {"schema": {"type": "string"}}}}}
router = new_router()


class Mirrored(requests.Request):
    folder: str
    message_ids: list[str] = Field([], max_length=requests.MAX_MESSAGES, description="Without angle brackets")
    ids: list[str] = Field([], max_length=requests.MAX_MESSAGES)


@router.post("/identify", openapi_extra=_RAW_MESSAGE)
async def identify(request: Request) -> schema.Mail:
    """The id of the raw message in the body. A Message-ID will not do: two messages can share one."""
    return rows.mail_row((await run_in_threadpool(read_message, await request.body())).envelope)


@router.post("/suggest", openapi_extra=_RAW_MESSAGE)
async def suggest(
    request: Request, handle: OneHandle, count: Annotated[int, Query(ge=1, le=10)] = 3
) -> schema.Suggestions:
    """The best folders for the raw message in the body. Its first megabyte is enough."""
    if not (raw := await request.body()):
        raise UsageError("The body is empty. Send one raw message.")
    [ranking] = await run_in_threadpool(lambda: handle.model.suggest([read_message(raw)], count))
    return rows.suggestions_row(ranking, handle.work.name)


@router.post("/suggest/several")
def suggest_several(request: Request, asked: requests.Several) -> schema.JointSuggestions:
    """The best folders for each of these messages, and for all of them together."""
    handle = handle_of(request, asked.account)
    joint = JointSuggestions(handle.model.suggest(list(map(read_message, asked.messages)), asked.count))
    return rows.joint_suggestions_row(joint, handle.work.name)


@router.post("/suggest/mirrored")
def suggest_mirrored(request: Request, asked: Mirrored) -> list[schema.Unfiled]:
    """The best folder for messages that a sync has seen. One that is not in that folder is left out, and so is a
    Message-ID that several there share."""
    handle = handle_of(request, asked.account)
    with handle.work.store() as store:
        messages = list(store.messages.read(lying_in(store, asked.folder, asked.message_ids, asked.ids)))
    rankings = zip(messages, handle.model.suggest(messages, 1), strict=True)
    return [rows.unfiled_row(one.envelope, asked.folder, ranking) for one, ranking in rankings if ranking.suggestions]


@router.get("/message")
def get_message(handle: OneHandle, id_: Annotated[str, Query(alias="id")]) -> schema.Opened:
    """Its text and its best folders, from the mirror. The server is not asked, so no flag changes."""
    with handle.work.store() as store:
        [message], ranking = store.messages.read(numbers_of(handle, [id_])), Ranking()
    with suppress(StillLearning):
        [ranking] = handle.model.suggest([message], 4)
    return {**rows.read_row(message), **rows.suggestions_row(ranking, handle.work.name)}


@router.get("/inbox")
def get_inbox(request: Request, handle: OneHandle) -> list[schema.Unfiled]:
    """The newest 500 messages in the inbox, each with its best folder."""
    unfiled = handle.model.sort_inbox()
    with handle.work.store() as store:
        shown = ((envelope.fingerprint, folder, ranking.suggestions[0].folder) for envelope, folder, ranking in unfiled)
        handle.shown.remember(store, request.state.client.id, "inbox", shown)
    return [rows.unfiled_row(*one) for one in unfiled]
