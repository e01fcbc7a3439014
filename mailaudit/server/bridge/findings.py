"""The routes for findings, and for saying that mail is fine where it is."""

from fastapi import Request
from pydantic import BaseModel, Field

from mailaudit.findings.answer import Answer, Cover
from mailaudit.findings.keep import answers_given, covers, drop, keep
from mailaudit.findings.open import OpenFindings, all_open
from mailaudit.server.bridge.routing import (
    MAX_IDS,
    Body,
    Handles,
    handle_of,
    new_router,
    numbers_of,
)
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind

router = new_router()


class GiveAnswer(Body):
    ids: list[str] = Field(min_length=1, max_length=MAX_IDS)
    keep: AnswerKind = Field(
        AnswerKind.MESSAGE, description="What is fine: the message, its sender in that folder, or the pair of folders"
    )
    forget: bool = Field(False, description="Take the answer back")


class NamedAnswer(BaseModel):
    kind: AnswerKind
    folder: str
    what: str


class DropAnswers(Body):
    rules: list[NamedAnswer] = Field(min_length=1, max_length=MAX_IDS)


@router.get("/findings")
def get_findings(handles: Handles) -> OpenFindings:
    """What has not been answered."""
    return all_open([handle.work for handle in handles])


@router.get("/answers")
def get_answers(handles: Handles) -> list[Answer]:
    """The answers about senders and about pairs of folders, oldest first."""
    given = []
    for handle in handles:
        with handle.work.store() as store:
            given += [answer for answer in answers_given(store) if answer.kind != AnswerKind.MESSAGE]
    return given


@router.post("/answers")
def post_answer(request: Request, asked: GiveAnswer) -> list[Answer]:
    """Says that these messages are fine where they are. Those that have been deleted since are passed over."""
    handle = handle_of(request, asked.account)
    with handle.work.store() as store:
        return keep(store, _still_there(store, numbers_of(handle, asked.ids)), asked.keep, forget=asked.forget)


@router.post("/answers/cover")
def post_answer_cover(request: Request, asked: GiveAnswer) -> list[Cover]:
    """What that answer would cover. It changes nothing."""
    handle = handle_of(request, asked.account)
    with handle.work.store() as store:
        return covers(store, _still_there(store, numbers_of(handle, asked.ids)), asked.keep)


@router.post("/answers/drop")
def post_answer_drop(request: Request, asked: DropAnswers) -> list[Answer]:
    """Takes these answers back, as one batch. Returns those that were in force."""
    with handle_of(request, asked.account).work.store() as store:
        return drop(store, (Answer(named.kind, named.folder, named.what) for named in asked.rules))


def _still_there(store: AccountStore, numbers: list[int]) -> list[int]:
    """If none is, all are handed on, to be refused."""
    return [number for number in numbers if store.mirror.folders_holding([number])] or numbers
