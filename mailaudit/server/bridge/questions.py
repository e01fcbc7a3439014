"""The routes for the questions about a heap."""

from functools import partial

from fastapi import Request
from pydantic import Field

from mailaudit.questions.answer import answer
from mailaudit.questions.ask import inquiry
from mailaudit.questions.rows import Inquiry
from mailaudit.questions.survey import make_survey
from mailaudit.server.bridge.routing import Body, handle_of, in_a_worker, new_router
from mailaudit.store.questions import Decision

router = new_router()


class Ask(Body):
    folder: str | None = Field(None, description="By default the inbox")


class AnswerQuestion(Ask):
    id: str = Field(description="Of the message that was asked about")
    answer: Decision | None = Field(description="Null takes the answer back")
    into: str | None = Field(None, description="With `folder`: one that exists, or one for the plan to make")


@router.post("/questions")
def post_questions(request: Request, asked: Ask) -> Inquiry:
    """The next question about a folder. The first takes up to a minute in a large account. Nothing moves."""
    return inquiry(handle_of(request, asked.account).work, asked.folder, partial(in_a_worker, make_survey))


@router.post("/questions/answer")
def post_answer(request: Request, asked: AnswerQuestion) -> Inquiry:
    """Takes down an answer, and gives the next question. Nothing moves."""
    work = handle_of(request, asked.account).work
    answer(work, asked.id, asked.answer, asked.into)
    return inquiry(work, asked.folder, partial(in_a_worker, make_survey))
