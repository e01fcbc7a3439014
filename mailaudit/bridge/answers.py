"""The routes for saying that mail is fine where it is."""

from fastapi import Request
from pydantic import BaseModel, Field

from mailaudit.bridge import requests
from mailaudit.bridge.routing import Handles, handle_of, new_router, numbers_of
from mailaudit.domain import Keep, Rule
from mailaudit.jobs.answers.keep import covers, drop, keep, rules_given
from mailaudit.report import rows, schema

router = new_router()


class NamedRule(BaseModel):
    kind: Keep
    folder: str
    what: str


class DropRules(requests.Request):
    rules: list[NamedRule] = Field(min_length=1, max_length=requests.MAX_IDS)


@router.get("/answers")
def get_answers(handles: Handles) -> list[schema.Rule]:
    """The answers about senders and about pairs of folders, oldest first."""
    given = []
    for handle in handles:
        with handle.work.store() as store:
            given += [rows.rule_row(one, handle.work.name) for one in rules_given(store) if one.kind != Keep.MESSAGE]
    return given


@router.post("/answers")
def post_answer(request: Request, answer: requests.Answer) -> list[schema.Rule]:
    """Says that these messages are fine where they are."""
    handle = handle_of(request, answer.account)
    with handle.work.store() as store:
        rules = keep(store, numbers_of(handle, answer.ids), answer.keep, forget=answer.forget)
    return [rows.rule_row(rule, handle.work.name) for rule in rules]


@router.post("/answers/cover")
def post_answer_cover(request: Request, answer: requests.Answer) -> list[schema.Cover]:
    """What that answer would cover. It changes nothing."""
    handle = handle_of(request, answer.account)
    with handle.work.store() as store:
        found = covers(store, numbers_of(handle, answer.ids), answer.keep)
    return [rows.cover_row(one, handle.work.name) for one in found]


@router.post("/answers/drop")
def post_answer_drop(request: Request, asked: DropRules) -> list[schema.Rule]:
    """Takes these answers back, as one batch. Returns those that were in force."""
    handle = handle_of(request, asked.account)
    with handle.work.store() as store:
        dropped = drop(store, (Rule(one.kind, one.folder, one.what) for one in asked.rules))
    return [rows.rule_row(one, handle.work.name) for one in dropped]
