"""The routes that say what a message is, and where it belongs."""

from contextlib import suppress
from typing import Annotated

from fastapi import Query, Request
from pydantic import Base64Bytes, Field
from starlette.concurrency import run_in_threadpool

from mailaudit.accounts.lookup import lying_in
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.errors import StillLearning, UsageError
from mailaudit.filing.suggestions import BestFolder, JointSuggestions, OpenedMessage
from mailaudit.learning.ruled import ruled
from mailaudit.mail.message import Message
from mailaudit.mail.reader import read_message
from mailaudit.model.suggestion import Ranking
from mailaudit.server.bridge.handle import AccountHandle
from mailaudit.server.bridge.routing import Body, OneHandle, handle_of, new_router, numbers_of
from mailaudit.views.row import AboutMail

router = new_router()


MAX_MESSAGES = 100
_RAW_MESSAGE = {"requestBody": {"required": True, "content": {"message/rfc822": {"schema": {"type": "string"}}}}}


class SuggestSeveral(Body):
    messages: list[Base64Bytes] = Field(min_length=1, max_length=MAX_MESSAGES, description="Raw, each in base64")
    count: int = Field(3, ge=1, le=10, description="How many suggestions for each")


class SuggestMirrored(Body):
    folder: str
    message_ids: list[str] = Field([], max_length=MAX_MESSAGES, description="Without angle brackets")
    ids: list[str] = Field([], max_length=MAX_MESSAGES)


@router.post("/identify", openapi_extra=_RAW_MESSAGE)
async def identify(request: Request) -> AboutMail:
    """The id of the raw message in the body. A Message-ID will not do: two messages can share one."""
    return AboutMail((await run_in_threadpool(read_message, await request.body())).envelope)


@router.post("/suggest", openapi_extra=_RAW_MESSAGE)
async def suggest(request: Request, handle: OneHandle, count: Annotated[int, Query(ge=1, le=10)] = 3) -> Ranking:
    """The best folders for the raw message in the body. Its first megabyte is enough."""
    if not (raw := await request.body()):
        raise UsageError("The body is empty. Send one raw message.")
    [ranking] = await run_in_threadpool(lambda: _ranked(handle, [read_message(raw)], count))
    return ranking


@router.post("/suggest/several")
def suggest_several(request: Request, asked: SuggestSeveral) -> JointSuggestions:
    """The best folders for each of these messages, and for all of them together."""
    handle = handle_of(request, asked.account)
    rankings = _ranked(handle, list(map(read_message, asked.messages)), asked.count)
    return JointSuggestions(rankings, account=handle.work.name)


@router.post("/suggest/mirrored")
def suggest_mirrored(request: Request, asked: SuggestMirrored) -> list[BestFolder]:
    """The best folder for messages that a sync has seen. One that is not in that folder is left out, and so is a
    Message-ID that several there share."""
    handle = handle_of(request, asked.account)
    with handle.work.store() as store:
        messages = list(store.messages.read(lying_in(store, asked.folder, asked.message_ids, asked.ids)))
    return [
        BestFolder(message.envelope, asked.folder, best, ranking.leave)
        for message, ranking in zip(messages, _ranked(handle, messages, 1), strict=True)
        for best in ranking.suggestions
    ]


@router.get("/message")
def get_message(handle: OneHandle, id_: Annotated[str, Query(alias="id")]) -> OpenedMessage:
    """Its text and its best folders, from the mirror. The server is not asked, so no flag changes."""
    with handle.work.store() as store:
        [message], ranking = store.messages.read(numbers_of(handle, [id_])), Ranking(account=handle.work.name)
    with suppress(StillLearning):
        [ranking] = _ranked(handle, [message], 4)
    return OpenedMessage(message.envelope, message.text, message.problem, **vars(ranking))


def _ranked(handle: AccountHandle, messages: list[Message], count: int) -> list[Ranking]:
    """A rule answers also while there is no model."""
    try:
        return handle.model.suggest(messages, count)
    except StillLearning:
        with handle.work.store() as store:
            book = RuleBook(store)
        rankings = [ranking for message in messages if (ranking := ruled(book, message.envelope, handle.work.name))]
        if len(rankings) < len(messages):
            raise
        return rankings
