"""The routes for finding mail, and gathering it. They take bodies, since what is sought must stay out of addresses."""

from fastapi import Request
from pydantic import Field

from mailaudit.find.gather import plan_found
from mailaudit.find.rows import FoundMail, find
from mailaudit.find.search import Wanted
from mailaudit.plans.plan import Plan
from mailaudit.server.bridge.routing import MAX_PAGE, Body, handle_of, new_router

router = new_router()


class Sought(Body):
    words: str = Field("", description="A message has them all. They are text, and no query")
    sender: str = Field("", alias="from", description="An address, @ and a domain, or a name")
    folder: str = ""
    after: str = Field("", description="From that day on, as people type it")
    before: str = ""
    like: str = Field("", description="A message's id")

    def wanted(self) -> Wanted:
        return Wanted(self.words, self.sender, self.folder, self.after, self.before, self.like)


class Find(Sought):
    limit: int = Field(100, ge=1, le=MAX_PAGE)


class GatherFound(Sought):
    into: str
    create: bool = False


@router.post("/find")
def post_find(request: Request, asked: Find) -> FoundMail:
    """From the mirror as it stands: where each message is, and how it came there."""
    return find(handle_of(request, asked.account).work, asked.wanted(), asked.limit)


@router.post("/find/plan")
def post_find_plan(request: Request, asked: GatherFound) -> Plan:
    """Makes a plan to move all that is found. Nothing moves."""
    return plan_found(handle_of(request, asked.account).work, asked.wanted(), asked.into, create=asked.create)
