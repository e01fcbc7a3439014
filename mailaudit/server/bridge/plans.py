"""The routes for making, reading, editing and applying plans. Commands work on the same stored plans."""

from functools import partial
from typing import Annotated, Literal

from fastapi import Query, Request
from pydantic import Field

from mailaudit.errors import UsageError
from mailaudit.filing.sort import plan_sort
from mailaudit.organise.propose import propose
from mailaudit.plans.apply import apply_plan
from mailaudit.plans.edit import Edits, edit, group_of, narrow
from mailaudit.plans.move import plan_merge
from mailaudit.plans.moved import Moved
from mailaudit.plans.plan import Band, Entry, Plan, PlanKind
from mailaudit.plans.stored import as_it_stands, load, waiting
from mailaudit.server.bridge.routing import (
    MAX_PAGE,
    Body,
    OneHandle,
    handle_of,
    in_a_worker,
    learnt,
    new_router,
)

router = new_router()


PlanNumber = Annotated[int | str, Field(description="As the plan gave it, or as a number")]


class Sort(Body):
    folder: str | None = Field(None, description="By default the inbox")
    bar: float | None = Field(None, gt=0, le=1, description="Tick what has this confidence; by default the sure ones")


class Organise(Body):
    folder: str | None = Field(None, description="By default the archives and the inbox")


class Split(Body):
    folder: str


class Merge(Body):
    folder: str = Field(description="The one to empty. It is not deleted")
    into: str
    dry_run: bool = Field(False, description="Only make the plan. Its number is in each row")


class EditPlan(Body):
    plan: PlanNumber
    rename: dict[int, str] = Field({}, description="By a proposal's number: a new path, or a folder that exists")
    merge: list[list[int]] = Field([], max_length=1000, description="Each group becomes one, named as its first")
    drop: list[int] = Field([], max_length=1000)
    restore: list[int] = Field([], max_length=1000, description="Proposals that were dropped")
    untick: list[str] = Field([], description="The ids of messages that are to stay")
    tick: list[str] = Field([], description="The ids of messages that are to move after all")
    right: list[str] = Field([], max_length=100, description="The ids of messages that a spot check found right")
    wrong: list[str] = Field([], max_length=100, description="Of those that it found wrong. They are unticked")
    bar: Annotated[float, Field(gt=0, le=1)] | Literal["sure"] | None = Field(
        None, description="For a plan to sort: ticks what reaches it, but for ticks that were set by hand"
    )


class ApplyPlan(Body):
    plan: PlanNumber
    bar: float | None = Field(None, gt=0, le=1, description="The least confidence; by default the ticked ones move")
    targets: list[str] | None = Field(None, description="Only into these folders")
    skip: list[str] = Field([], description="The ids of messages that are to stay")
    ids: list[str] | None = Field(None, description="Move these in place of the ticked ones; the rest of it waits")
    revision: int | None = Field(None, description="As the plan had it when it was shown. If it differs, nothing moves")


@router.post("/sort")
def post_sort(request: Request, asked: Sort) -> Plan:
    """Makes a plan from the mirror as it stands, which takes up to a minute in a large account. Nothing moves."""
    make = partial(plan_sort, bar=asked.bar, edited=bool(asked.bar))
    return in_a_worker(make, handle_of(request, asked.account).work, asked.folder)


@router.post("/organise")
def post_organise(request: Request, asked: Organise) -> Plan:
    """Proposes folders from the mirror as it stands, which takes up to a minute in a large account. Nothing moves."""
    return in_a_worker(propose, handle_of(request, asked.account).work, asked.folder)


@router.post("/split")
def post_split(request: Request, asked: Split) -> Plan:
    """Proposes subfolders. Nothing moves."""
    return in_a_worker(partial(propose, split=True), handle_of(request, asked.account).work, asked.folder)


@router.post("/merge")
def post_merge(request: Request, asked: Merge) -> list[Moved]:
    """Moves all mail of one folder into another, as one batch."""
    handle = handle_of(request, asked.account)
    plan = plan_merge(handle.counted, asked.folder, asked.into)
    return learnt(handle, apply_plan(handle.counted, plan.number, dry_run=asked.dry_run))


@router.get("/organise")
def get_plans(
    handle: OneHandle, kind: Annotated[PlanKind | None, Query(description="By default organise and split")] = None
) -> list[Plan]:
    """The plans that wait to be applied: the latest of each kind."""
    with handle.work.store() as store:
        plans = (waiting(store, wanted) for wanted in ([kind] if kind else [PlanKind.ORGANISE, PlanKind.SPLIT]))
        return [as_it_stands(store, handle.work, plan) for plan in plans if plan]


@router.get("/sort", name="get_sorted_entries")
@router.get("/organise/messages")
def get_entries(
    handle: OneHandle,
    plan: str,
    proposal: int | None = None,
    target: str | None = None,
    band: Band | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 200,
) -> list[Entry]:
    """A page of any plan's messages: the surest first, and else by proposal and the newest first."""
    with handle.work.store() as store:
        standing = as_it_stands(store, handle.work, load(store, _number(plan)))
    entries = standing.surest_first() if proposal is None else group_of(standing, proposal).entries
    wanted = [entry for entry in entries if target in (None, entry.suggested) and band in (None, entry.band)]
    return wanted[offset : offset + limit]


@router.post("/organise/edit")
def post_edit(request: Request, asked: EditPlan) -> Plan:
    """Makes all of these changes to any plan, or none. Nothing moves."""
    edits = Edits(**asked.model_dump(exclude={"account", "plan"}))
    return edit(handle_of(request, asked.account).work, _number(asked.plan), edits)


@router.post("/sort/apply", name="post_sort_apply")
@router.post("/organise/apply")
def post_apply(request: Request, asked: ApplyPlan) -> list[Moved]:
    """Carries out any plan as it was last shown or edited, as one batch."""
    handle, number = handle_of(request, asked.account), _number(asked.plan)
    revision = asked.revision
    if asked.bar or asked.skip or asked.targets is not None:
        revision = narrow(handle.work, number, revision, asked.bar, asked.targets, asked.skip).revision
    return learnt(handle, apply_plan(handle.counted, number, asked.ids, revision=revision))


def _number(plan: int | str) -> int:
    if not (str(plan).isascii() and str(plan).isdecimal() and len(str(plan)) < 18):
        raise UsageError("That is no plan's number. Make the plan again.")
    return int(plan)
