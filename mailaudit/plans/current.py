"""Which plan `sort`, `organise` and `split` go on with: the one that was last shown, or a new one."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import UsageError
from mailaudit.plans.edit import Edits, edit
from mailaudit.plans.plan import Plan, PlanKind, PlanState
from mailaudit.plans.stored import RESUMED_SECONDS, as_it_stands, save, waiting
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder
from mailaudit.views.plain import moment

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """What a command is to plan."""

    kind: PlanKind
    make: Callable[[Workspace], Plan]
    folder: Callable[[AccountStore, Workspace], StoredFolder | None]  # None: whichever the last plan was about
    bar: float | None = None


def current_plan(
    work: Workspace, job: Job, edits: Edits, *, applying: bool, showing: bool, again: bool
) -> tuple[Plan, list[str] | None]:
    """With the ids to apply, if it is only the part of a plan that is about the job's folder.

    Edits are never lost to a new plan unasked.
    """
    goes_on = bool(edits) or showing
    with work.store() as store, store.transaction():
        folder = job.folder(store, work)
        plan = None if again else waiting(store, job.kind, folder.id if folder else None)
        if plan and not (goes_on or _is_wanted(store, work, plan, applying=applying)):
            plan = None
        if plan and not (plan.state == PlanState.CUT_OFF and applying):
            plan = _as_shown(store, work, plan, job, is_kept=goes_on)
    if not plan:
        if goes_on:
            raise UsageError("There are no such proposals yet. Run the command without these options first.")
        return job.make(work), None
    with_edits = ", with your edits" * plan.edited
    log.info("This is plan %d, of %s%s. --again makes a new one.", plan.number, moment(plan.made), with_edits)
    plan = edit(work, plan.number, edits) if edits else plan
    if not folder or all(entry.folder == folder.folder.path for entry in plan.ticked):
        return plan, None
    part = plan.with_entries(lambda entry: entry if entry.folder == folder.folder.path else None)
    return replace(part, folders=(folder.folder.path,)), [entry.envelope.id for entry in part.ticked]


def _is_wanted(store: AccountStore, work: Workspace, plan: Plan, *, applying: bool) -> bool:
    if plan.edited:
        return applying or not plan.groups or bool(as_it_stands(store, work, plan).groups)
    # `sort --apply` is also for scripts, which have shown no plan.
    return applying and not (plan.kind == PlanKind.SORT and store.now() - plan.made > RESUMED_SECONDS)


def _as_shown(store: AccountStore, work: Workspace, plan: Plan, job: Job, *, is_kept: bool) -> Plan:
    """What has left its folder is not shown, and so is no longer part of it. is_kept: whether its bar stays."""
    standing = as_it_stands(store, work, plan)
    if plan.state == PlanState.CUT_OFF:
        return standing
    if plan.kind == PlanKind.SORT and (job.bar or not (plan.edited or is_kept)):
        standing = standing.at_bar(job.bar)
    return plan if standing == plan else save(store, standing)
