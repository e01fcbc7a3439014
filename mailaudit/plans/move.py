"""Plans for the messages and folders that the user names: a move, a mishap's way back, or a merge."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from mailaudit.accounts.lookup import checked_id, folder_named, id_of, origin_of
from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import UsageError
from mailaudit.findings.stored import unanswered
from mailaudit.mail.message import Envelope
from mailaudit.plans.apply import PlanRun
from mailaudit.plans.folder_moves import obstacle_to, rename_back
from mailaudit.plans.moved import Moved
from mailaudit.plans.plan import Entry, Group, Plan, PlanKind
from mailaudit.plans.stored import cut_off, name_of_call, save
from mailaudit.sources.base import Mover
from mailaudit.store.account import AccountStore
from mailaudit.sync.records import SeenTrash
from mailaudit.sync.run import sync, sync_from


class Route(NamedTuple):
    """Folders go by id, since the sync before the move may find them renamed."""

    message: int
    source: int | None = None  # where the user saw it; by default where it was reported, or last seen
    target: int | str | None = None  # a path if it has no id; by default where the user was told that it belongs


def move(
    work: Workspace,
    routes: Sequence[Route],
    to: str | None = None,
    *,
    source: str | None = None,
    create: bool = False,
    dry_run: bool = False,
    batch: int | None = None,
    call: str = "",
    unseen: bool = False,
    settled: bool = False,
    by_a_job: bool = False,
) -> list[Moved]:
    """Plans and applies, as one batch. to and source are paths, and hold for every route.

    A message that has left its source stays. If the same call was cut off, only its rest is done.
    """
    with work.mover() as mover, work.store() as store, store.locked():
        with_folders: list[Moved] = []
        if not (plan := cut_off(store, call)):
            if source and not _source_named(store, source):
                sync_from(mover, work, mover=mover)
            origin = _source_named(store, source) or (folder_named(store, source).id if source else None)
            routes = _completed(store, routes, origin, id_of(store, to) or to)
            if routes and not any(route.target for route in routes):
                [envelope] = store.messages.envelopes([routes[0].message])
                raise UsageError(f"No folder is suggested for {envelope.id}. Name one with --to.")
            _find_in_the_trash(store, routes, origin)
            if any(_lacks_its_home(store, route) for route in routes):
                sync_from(mover, work, mover=mover)
                with_folders, routes = _with_their_folders(mover, store, work, routes, batch, dry_run=dry_run)
                batch = batch or next((moved.batch for moved in with_folders), None)
                create, routes = True, [_to_a_new_home(store, route) for route in routes]
            plan = _plan_of(store, PlanKind.MOVE, routes)
            plan = replace(plan, call=call, creates=create, unseen=unseen, settled=settled, by_a_job=by_a_job)
        if not plan.groups:
            return with_folders
        return with_folders + PlanRun(mover, store, work, plan, dry_run=dry_run).apply(batch=batch)


def _find_in_the_trash(store: AccountStore, routes: Sequence[Route], source: int | None) -> None:
    """Deleted mail is in no folder, unless the owner names the trash as its source."""
    with store.transaction():
        for route in routes if source else ():
            for folder, key in store.trashed.places(route.message):
                if folder == source:
                    store.mirror.link(folder, key, route.message, None)


def _lacks_its_home(store: AccountStore, route: Route) -> bool:
    """Whether it is in the trash, and the folder that it is to go back to is gone."""
    if not (route.source and isinstance(route.target, int)):
        return False
    folders = store.folders.ever()
    home = folders[route.target]
    while home.successor:
        home = folders[home.successor]
    return (
        folders[route.source].is_trash and not home.present and bool(store.mirror.keys_of(route.message, route.source))
    )


def _with_their_folders(
    mover: Mover, store: AccountStore, work: Workspace, routes: Sequence[Route], batch: int | None, *, dry_run: bool
) -> tuple[list[Moved], list[Route]]:
    """A folder in the trash goes back whole, if all of its mail is to. Returns those moves, and the other routes."""
    asked: dict[tuple[int, int], set[int]] = {}
    for route in routes:
        if route.source and isinstance(route.target, int) and _lacks_its_home(store, route):
            asked.setdefault((route.source, route.target), set()).add(route.message)
    listed, tops = mover.folders(), []
    for (source, home), messages in asked.items():
        event = store.events.trashing_of(home)
        if event and event.detail["path"] == store.folders.get(source).path and not obstacle_to(store, listed, event):
            tops += [event] if messages.issuperset(store.mirror.newest_in(source, -1)) else []
    events = [
        event
        for event in store.events.folder_moves()
        if any(
            event.batch == top.batch and f"{event.detail['path']}/".startswith(f"{top.detail['path']}/") for top in tops
        )
    ]
    moves = rename_back(mover, store, work, events, dry_run=dry_run, is_undo=False, batch=batch) if events else []
    homes = {event.target for event in events}
    return moves, [route for route in routes if route.target not in homes]


def _to_a_new_home(store: AccountStore, route: Route) -> Route:
    if isinstance(route.target, int) and _lacks_its_home(store, route):
        return route._replace(target=store.folders.paths()[route.target])
    return route


def routes_of(
    work: Workspace, groups: Iterable[tuple[str | None, str, Sequence[str]]], *, create: bool
) -> tuple[list[Route], list[Moved]]:
    """From (source, target, ids), as the user has had them on the screen for a while. What is stale is refused."""
    routes, refused = [], []
    with work.store() as store:
        for source, target, ids in groups:
            origin = _source_named(store, source)
            is_trash = target in store.records.get(SeenTrash).special_uses
            home = id_of(store, target) or _former_home(store, origin, target) or target * (create or is_trash)
            gone = target if not home else "" if origin else source
            for id_ in map(checked_id, ids):
                numbers = store.messages.starting_with(id_)
                if len(numbers) == 1 and not gone:
                    routes.append(Route(numbers[0], origin, home))
                    continue
                envelope = store.messages.envelopes(numbers)[0] if len(numbers) == 1 else Envelope(id_)
                problem = f"{gone} has been renamed or removed" if gone else "it is no longer there"
                refused.append(Moved(envelope, source or "", target, problem=problem, account=work.name))
    return list(dict.fromkeys(routes)), refused


def plan_merge(work: Workspace, source: str, target: str) -> Plan:
    """All mail of source goes to target. The folder itself stays, and so do those below it."""
    work.check_takes_changes()
    sync(work)
    with work.store() as store:
        emptied, filled = folder_named(store, source), folder_named(store, target)
        if emptied.id == filled.id:
            raise UsageError(f"Both name {filled.folder.path}. Name the folder to empty, and then the one to fill.")
        if begun := cut_off(store, call := name_of_call("merge", emptied.id, filled.id)):
            return begun
        routes = [Route(message, emptied.id, filled.id) for message in reversed(store.mirror.newest_in(emptied.id, -1))]
        plan = _plan_of(store, PlanKind.MERGE, routes)
        return save(store, replace(plan, call=call, sources=(emptied.id,), settled=True))


def was_cut_off(work: Workspace, call: str) -> bool:
    if not work.is_known():
        return False
    with work.store() as store:
        return cut_off(store, call) is not None


def _source_named(store: AccountStore, path: str | None) -> int | None:
    """Mail may also be taken from the trash."""
    return id_of(store, path) or next((trash.id for trash in store.folders.trash() if trash.folder.path == path), None)


def _former_home(store: AccountStore, source: int | None, path: str) -> int | None:
    """A folder that is gone, and that a mishap's mail in the trash came from."""
    paths, homes = store.folders.paths(), (member.home for member in store.mishaps.members() if member.folder == source)
    is_trash = bool(source and store.folders.ever()[source].is_trash)
    return next((home for home in homes if is_trash and paths[home] == path), None)


def _completed(store: AccountStore, routes: Iterable[Route], source: int | None, to: int | str | None) -> list[Route]:
    """From what was known before this command looked at the mailbox."""
    now_is, reported = store.folders.successors(), {found.message: found.folder for found in unanswered(store)}
    completed = []
    for message, origin, target in routes:
        origin, target = source or origin, to or target
        if not target and (offers := store.findings.offered(message)):
            holders = store.mirror.folders_holding([message])
            told_in, target = next((offer for offer in offers if now_is[offer[0]] in holders), offers[0])
            origin = origin or told_in
        known = target if isinstance(target, int) else None
        completed.append(Route(message, origin or reported.get(message) or origin_of(store, message, known), target))
    return completed


def _plan_of(store: AccountStore, kind: PlanKind, routes: Sequence[Route]) -> Plan:
    by_target: dict[int | str | None, list[Entry]] = {}
    for route, envelope in zip(routes, store.messages.envelopes(route.message for route in routes), strict=True):
        by_target.setdefault(route.target, []).append(Entry(envelope, route.message, route.source))
    groups = tuple(
        Group(number, target, tuple(entries)) if isinstance(target, str) else Group(number, "", tuple(entries), target)
        for number, (target, entries) in enumerate(by_target.items(), 1)
    )
    return Plan(kind, store.now(), groups, messages=len(routes))
