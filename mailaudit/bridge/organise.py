"""The routes for organising a heap, and for splitting and merging folders. Plans are shared with the commands."""

from contextlib import closing
from dataclasses import replace
from typing import Annotated

from fastapi import Query, Request
from pydantic import Field

from mailaudit.bridge import requests
from mailaudit.bridge.handle import AccountHandle
from mailaudit.bridge.routing import OneHandle, handle_of, new_router
from mailaudit.domain import Moved, Outline, no_progress
from mailaudit.jobs.organise.apply import apply_outline, merge_folders
from mailaudit.jobs.organise.edit import Edits, edit, proposal_of
from mailaudit.jobs.organise.kept import latest_for, with_id
from mailaudit.jobs.worker import Worker
from mailaudit.jobs.workspace import Workspace
from mailaudit.report import rows, schema
from mailaudit.report.organising import FolderPlan, ProposedMail, member_row, outline_row

router = new_router()


class Organise(requests.Request):
    folder: str | None = Field(None, description="By default the archives and the inbox")


class Split(requests.Request):
    folder: str


class ApplyFolderPlan(requests.Request):
    plan: str


class EditFolderPlan(ApplyFolderPlan):
    rename: dict[int, str] = Field({}, description="By a proposal's number: a new path, or a folder that exists")
    merge: list[list[int]] = Field([], max_length=1000, description="Each group becomes one, named as its first")
    drop: list[int] = Field([], max_length=1000)
    untick: list[str] = Field([], description="The ids of messages that are to stay")
    tick: list[str] = Field([], description="The ids of messages that are to move after all")


class MergeFolders(requests.Request):
    folder: str = Field(description="The one to empty. It is not deleted")
    into: str
    dry_run: bool = False


@router.post("/organise")
def post_organise(request: Request, asked: Organise) -> FolderPlan:
    """Proposes folders from the mirror as it stands, which takes up to a minute in a large account. Nothing moves."""
    return _proposed(handle_of(request, asked.account), asked.folder, split=False)


@router.post("/split")
def post_split(request: Request, asked: Split) -> FolderPlan:
    """Proposes subfolders. The plan is read, edited and applied by the routes of organise. Nothing moves."""
    return _proposed(handle_of(request, asked.account), asked.folder, split=True)


@router.get("/organise")
def get_organise(handle: OneHandle) -> list[FolderPlan]:
    """The plans that wait to be applied: at most one to organise, and one to split."""
    kept = (latest_for(handle.work, None, split=split) for split in (False, True))
    return [outline_row(one, handle.work.name) for one in kept if one]


@router.get("/organise/messages")
def get_organise_messages(
    handle: OneHandle,
    plan: str,
    proposal: int,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=requests.MAX_PAGE)] = 200,
) -> list[ProposedMail]:
    """A page of one proposal's mail, the newest first."""
    with handle.work.store() as store:
        members = proposal_of(with_id(store, plan), proposal).members
    return list(map(member_row, members[offset : offset + limit]))


@router.post("/organise/edit")
def post_organise_edit(request: Request, asked: EditFolderPlan) -> FolderPlan:
    """Makes all of these changes to the plan, or none. Nothing moves."""
    work = handle_of(request, asked.account).work
    edits = Edits(asked.rename, asked.merge, asked.drop, untick=asked.untick, tick=asked.tick)
    return outline_row(edit(work, asked.plan, edits), work.name)


@router.post("/organise/apply")
def post_organise_apply(request: Request, asked: ApplyFolderPlan) -> list[schema.Moved]:
    """Makes the plan's folders and fills them, as one batch."""
    handle = handle_of(request, asked.account)
    return _learnt(handle, apply_outline(handle.metered, asked.plan))


@router.post("/merge")
def post_merge(request: Request, asked: MergeFolders) -> list[schema.Moved]:
    """Moves all mail of one folder into another, as one batch."""
    handle = handle_of(request, asked.account)
    return _learnt(handle, merge_folders(handle.metered, asked.folder, asked.into, dry_run=asked.dry_run))


def _learnt(handle: AccountHandle, moved: list[Moved]) -> list[schema.Moved]:
    handle.model.refresh()
    return [rows.moved_row(one, handle.work.name) for one in moved]


def _proposed(handle: AccountHandle, folder: str | None, *, split: bool) -> FolderPlan:
    with closing(Worker()) as worker:
        outline = worker.call(_propose, replace(handle.work, progress=no_progress), folder, split)
    return outline_row(outline, handle.work.name)


def _propose(work: Workspace, folder: str | None, split: bool) -> Outline:
    from mailaudit.jobs.organise.propose import propose

    return propose(work, folder, split=split)
