"""The routes for rules and closed folders."""

from fastapi import Request
from pydantic import Field

from mailaudit.accounts.conditions import Conditions
from mailaudit.errors import UsageError
from mailaudit.plans.plan import Plan
from mailaudit.rules.change import add_rule, close_folder, drop_rule, open_folder, plan_gathering
from mailaudit.rules.listing import owners_rules
from mailaudit.rules.proposed import all_proposed
from mailaudit.rules.rows import ChangedRule, Rule
from mailaudit.server.bridge.routing import Body, Handles, handle_of, in_a_worker, new_router

router = new_router()


class AddRule(Body):
    into: str | None = None
    leave: bool = Field(False, description="In place of `into`: the mail is left alone")
    sender: str | None = Field(None, alias="from", description="An address, or @ and a domain")
    to: str | None = None
    list_id: str | None = Field(None, alias="list")
    subject: str | None = Field(None, description="Words, each of which it holds")
    create: bool = False
    anyway: bool = Field(False, description="Also if it matches nearly all mail")


class NamedRule(Body):
    rule: int


class NamedFolder(Body):
    folder: str


@router.get("/rules")
def get_rules(handles: Handles) -> list[Rule]:
    """The owner's rules in their order, the closed folders, and the kept senders and pairs."""
    rules = []
    for handle in handles:
        with handle.work.store() as store:
            rules += owners_rules(store, handle.work)
    return rules


@router.post("/rules/proposed")
def post_proposed_rules(request: Request, asked: Body) -> list[Rule]:
    """Habits, and folders that might be closed. It reads the trash's headers, and can take a minute."""
    return in_a_worker(all_proposed, handle_of(request, asked.account).work)


@router.post("/rules")
def post_rule(request: Request, asked: AddRule) -> ChangedRule:
    """Makes a rule for the mail that comes from now on. Nothing moves."""
    if asked.leave == (asked.into is not None):
        raise UsageError("Give either `into` or `leave`.")
    conditions = Conditions.typed(asked.sender, asked.to, asked.list_id, asked.subject)
    work = handle_of(request, asked.account).work
    return add_rule(work, conditions, asked.into, create=asked.create, anyway=asked.anyway)


@router.post("/rules/drop")
def post_rule_drop(request: Request, asked: NamedRule) -> ChangedRule:
    """Drops any of the list."""
    return drop_rule(handle_of(request, asked.account).work, asked.rule)


@router.post("/rules/gather")
def post_rule_gather(request: Request, asked: NamedRule) -> Plan:
    """Makes a plan for the stored mail that a rule matches. Nothing moves."""
    return plan_gathering(handle_of(request, asked.account).work, asked.rule)


@router.post("/folders/close")
def post_folder_close(request: Request, asked: NamedFolder) -> ChangedRule:
    """It is no longer suggested, and its mail is not proposed for another."""
    return close_folder(handle_of(request, asked.account).work, asked.folder)


@router.post("/folders/open")
def post_folder_open(request: Request, asked: NamedFolder) -> ChangedRule | None:
    """Null if it was not closed."""
    return open_folder(handle_of(request, asked.account).work, asked.folder)
