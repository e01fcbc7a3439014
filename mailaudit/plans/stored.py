"""Keeping plans, so that what is applied is what the user saw and edited. Folders go by id, and outlast a rename."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import MISSING, fields, replace
from typing import Any

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.config import caseless
from mailaudit.errors import UsageError
from mailaudit.findings.last_word import TAKEN_BACK, said_to_stay
from mailaudit.plans.plan import Entry, Group, Plan, PlanKind, PlanState
from mailaudit.store.account import AccountStore
from mailaudit.store.events import State
from mailaudit.store.plans import StoredGroup
from mailaudit.views.row import from_row

# Of each kind, so many of an account's latest plans are kept, and as many edited ones.
KEPT = 8
# Later, a command that was cut off is meant anew.
RESUMED_SECONDS = 86400

# What is looked up when a plan is read.
_DERIVED = {
    Plan: {"account", "number", "folders", "groups"},
    Group: {"number", "entries", "exists"},
    Entry: {"account", "envelope", "message", "plan", "proposal", "folder", "suggested"},
}
_DEFAULTS = {
    kind: {field.name: field.default for field in fields(kind) if field.name not in derived}
    for kind, derived in _DERIVED.items()
}


def name_of_call(*words: object) -> str:
    """A hash, since a call may quote mail."""
    return hashlib.sha256(ascii(words).encode()).hexdigest()[:16]


def save(store: AccountStore, plan: Plan) -> Plan:
    """Returns it with its number, and with all that follows from its folders."""
    plan = replace(plan, revision=plan.revision + 1)
    groups = (
        StoredGroup(group.number, _facts(group), [(entry.message, _facts(entry)) for entry in group.entries])
        for group in plan.groups
    )
    with store.transaction():
        number = store.plans.put(plan.number or None, _facts(plan), groups)
        if not plan.number:
            store.plans.remove(list(_outdated(store)))
    return completed(store, replace(plan, number=number))


def load(store: AccountStore, number: int) -> Plan:
    with store.transaction(write=False):
        if not (plan := next((plan for plan in _headings(store) if plan.number == number), None)):
            raise _no_such_plan(number)
        groups = []
        for stored in store.plans.groups(number):
            envelopes = store.messages.envelopes(message for message, _ in stored.entries)
            entries = tuple(
                Entry(envelope, message, **facts)
                for envelope, (message, facts) in zip(envelopes, stored.entries, strict=True)
            )
            groups += [Group(stored.number, entries=entries, **stored.facts)] if entries else []
        return completed(store, replace(plan, groups=tuple(groups)))


def waiting(store: AccountStore, kind: PlanKind, folder: int | None = None) -> Plan | None:
    """The latest of its kind that is about this folder, or about any; None if that has been applied."""
    now_is = store.folders.successors()
    for plan in _headings(store):
        if plan.kind == kind and (folder is None or folder in map(now_is.get, plan.sources)):
            return None if plan.state == PlanState.APPLIED else load(store, plan.number)
    return None


def cut_off(store: AccountStore, call: str) -> Plan | None:
    """The plan that this very command has begun, and not finished."""
    for plan in _headings(store) if call else ():
        if (plan.call, plan.state) == (call, PlanState.CUT_OFF) and store.now() - plan.made < RESUMED_SECONDS:
            return load(store, plan.number)
    return None


def account_of(works: Sequence[Workspace], number: int) -> Workspace:
    for work in (work for work in works if work.is_known()):
        with work.store() as store:
            if number in store.plans.all():
                return work
    raise _no_such_plan(number)


def load_as_shown(store: AccountStore, number: int, revision: int | None) -> Plan:
    """revision: the one that the user has agreed to, if that is known."""
    plan = load(store, number)
    if revision not in (None, plan.revision):
        raise UsageError(f"Plan {number} has been changed or applied since it was shown. Look at it again.")
    return plan


def as_it_stands(store: AccountStore, work: Workspace, plan: Plan) -> Plan:
    """Without the mail that has left its folder. What the owner has taken back or kept since is not ticked."""
    now_is, moved = store.folders.successors(), moved_by(store, plan)
    places = {entry.message: now_is[entry.source] for group in plan.groups for entry in group.entries if entry.source}
    contents = {folder: set(store.mirror.newest_in(folder, -1)) for folder in set(places.values())}
    there = {message: folder for message, folder in places.items() if message in contents[folder]}
    reasons = said_to_stay(store, Labels.read(store, work.account), there) if plan.by_a_job else {}
    if plan.by_a_job and (book := RuleBook(store)):
        for group in plan.groups:
            for entry in (entry for entry in group.entries if group.name and entry.message in there):
                if why := book.objection(entry.envelope, there[entry.message], group.target):
                    reasons.setdefault(entry.message, why)

    def standing(entry: Entry) -> Entry | None:
        if entry.source and entry.message not in there:
            return None
        why = TAKEN_BACK if entry.envelope.fingerprint in moved else reasons.get(entry.message)
        return replace(entry, ticked=False, sure=False, stays=entry.stays or why) if why else entry

    return plan.with_entries(standing)


def moved_by(store: AccountStore, plan: Plan) -> Collection[str]:
    """Fingerprints, also of what was put back since."""
    batches = {entry.sent_in for group in plan.groups for entry in group.entries if entry.sent_in}
    events = (event for batch in batches for event in store.events.of_batch(batch))
    return {event.fingerprint for event in events if event.state != State.BEGUN}


def completed(store: AccountStore, plan: Plan) -> Plan:
    """A folder of a group's name, in any letter case, is the one that is meant."""
    paths, now_is = store.folders.paths(), store.folders.successors()
    present = {stored.folder.path: stored.id for stored in store.folders.present()}
    alike, groups = {caseless(path): id_ for path, id_ in present.items()}, []
    for group in plan.groups:
        target = now_is[group.target] if group.target else None
        name = paths[target] if target else group.name
        if plan.creates and target not in present.values():
            target = present.get(name) or alike.get(caseless(name))
            name = paths[target] if target else name
        entries = tuple(
            replace(
                entry,
                account=store.name,
                plan=plan.number,
                proposal=group.number,
                folder=paths.get(entry.source or 0, ""),
                suggested=name or None,
            )
            for entry in group.entries
        )
        groups.append(replace(group, name=name, target=target, exists=target in present.values(), entries=entries))
    return replace(plan, account=store.name, groups=tuple(groups), folders=tuple(paths[id_] for id_ in plan.sources))


def _headings(store: AccountStore) -> Iterator[Plan]:
    """The latest first, without their groups."""
    for number, facts in store.plans.all().items():
        plan = from_row(Plan, facts | {"number": number, "groups": ()})
        # An undo ends the run that was cut off.
        events = store.events.of_batch(plan.batch or 0) if plan.state == PlanState.CUT_OFF else ()
        if any(event.state == State.UNDONE for event in events):
            plan = replace(plan, state=PlanState.WAITING if plan.edited else PlanState.APPLIED)
        yield plan


def _outdated(store: AccountStore) -> Iterator[int]:
    seen: Counter[tuple[PlanKind, bool]] = Counter()
    for plan in _headings(store):
        seen[plan.kind, plan.edited] += 1
        if seen[plan.kind, plan.edited] > KEPT:
            yield plan.number


def _facts(part: Plan | Group | Entry) -> dict[str, Any]:
    values = ((name, getattr(part, name), default) for name, default in _DEFAULTS[type(part)].items())
    return {name: value for name, value, default in values if default is MISSING or value != default}


def _no_such_plan(number: int) -> UsageError:
    return UsageError(f"There is no plan {number}. Only the latest are kept; make it again.")
