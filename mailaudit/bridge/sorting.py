"""The routes for sorting a folder. The daemon keeps each account's latest plan, and what is applied is that plan."""

import secrets
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import Query, Request
from pydantic import Field

from mailaudit.bridge import requests
from mailaudit.bridge.handle import AccountHandle
from mailaudit.bridge.routing import OneHandle, handle_of, new_router
from mailaudit.domain import Band, SortPlan, no_progress
from mailaudit.errors import UsageError
from mailaudit.jobs.filing.apply import apply_sort
from mailaudit.jobs.worker import Worker
from mailaudit.jobs.workspace import Workspace
from mailaudit.report import rows, schema
from mailaudit.report.sorting import Sorted, SortSummary, sorted_row, summary_row

router = new_router()


class Sort(requests.Request):
    folder: str | None = Field(None, description="By default the inbox")


class ApplySort(requests.Request):
    plan: str
    bar: float | None = Field(None, gt=0, le=1, description="The least confidence; by default the sure ones are moved")
    targets: list[str] | None = Field(None, description="Only into these folders")
    skip: list[str] = Field([], description="The ids of messages that are to stay")


class MadePlan(SortSummary):
    plan: Annotated[str, Field(description="Names it, until the next is made or it is applied")]


@dataclass(frozen=True)
class _Kept:
    name: str
    plan: SortPlan


@router.post("/sort")
def post_sort(request: Request, asked: Sort) -> MadePlan:
    """Makes a plan from the mirror as it stands, which takes up to a minute in a large account. Nothing moves."""
    handle = handle_of(request, asked.account)
    with closing(Worker()) as worker:
        plan = worker.call(_plan, replace(handle.work, progress=no_progress), asked.folder)
    kept = request.app.state.sort_plans[handle.work.name] = _Kept(secrets.token_hex(6), plan)
    return {**summary_row(plan, handle.work.name), "plan": kept.name}


@router.get("/sort")
def get_sort(
    request: Request,
    handle: OneHandle,
    plan: str,
    target: str | None = None,
    band: Band | None = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=requests.MAX_PAGE)] = 200,
) -> list[Sorted]:
    """A page of the plan, the surest first."""
    made = _kept(request, handle, plan)
    wanted = [one for one in made.sortings if target in (None, one.suggested) and band in (None, one.band)]
    return [sorted_row(one, made.folder, handle.work.name) for one in wanted[offset : offset + limit]]


@router.post("/sort/apply")
def post_sort_apply(request: Request, asked: ApplySort) -> list[schema.Moved]:
    """Moves part of the plan, as one batch."""
    handle, skipped = handle_of(request, asked.account), set(asked.skip)
    made = _kept(request, handle, asked.plan)
    chosen = [
        one
        for one in made.chosen(asked.bar)
        if one.envelope.id not in skipped and (asked.targets is None or one.suggested in asked.targets)
    ]
    moved = apply_sort(handle.metered, made.folder, chosen)
    request.app.state.sort_plans.pop(handle.work.name, None)
    handle.model.refresh()
    return [rows.moved_row(one, handle.work.name) for one in moved]


def _kept(request: Request, handle: AccountHandle, name: str) -> SortPlan:
    kept: _Kept | None = request.app.state.sort_plans.get(handle.work.name)
    if not kept or kept.name != name:
        raise UsageError("That plan has been applied or replaced. Sort again.")
    return kept.plan


def _plan(work: Workspace, folder: str | None) -> SortPlan:
    from mailaudit.jobs.filing.plan import plan_sort

    return plan_sort(work, folder)
