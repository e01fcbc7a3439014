"""What keeps failing for an account."""

from typing import get_args

from mailaudit.accounts.records import Activity, Problem, Problems
from mailaudit.store.account import AccountStore


def note_failure(store: AccountStore, activity: Activity, message: str, *, needs_user: bool = False) -> None:
    with store.records.edit(Problems) as problems:
        before = problems.by_activity.get(activity)
        since, failures = (before.since, before.failures) if before else (store.now(), 0)
        problems.by_activity[activity] = Problem(activity, since, failures + 1, message, needs_user)


def note_success(store: AccountStore, activity: Activity) -> None:
    if is_failing(store, activity):
        with store.records.edit(Problems) as problems:
            problems.by_activity.pop(activity, None)


def is_failing(store: AccountStore, activity: Activity) -> bool:
    return activity in store.records.get(Problems).by_activity


def in_order(problems: Problems) -> list[Problem]:
    return [problems.by_activity[activity] for activity in get_args(Activity) if activity in problems.by_activity]
