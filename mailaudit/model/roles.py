"""The roles that only a folder's mail tells."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from mailaudit.config import Account, Role
from mailaudit.folders.folder import Folder
from mailaudit.folders.names import (
    split_period,
    without_root,
)
from mailaudit.folders.roles import TOPIC_BY_DEFAULT, RoleChoice, role_by_name
from mailaudit.model.traits import TRAITS

# Mail passes through a workflow folder: at least this many messages, and twice as many as it holds.
PASSED_THROUGH = 20

# Time buckets without dates in their names: at least this many siblings of this size, one after another in time.
BUCKETS, BUCKET_SIZE = 3, 30

SAME_PEOPLE = 0.6


@dataclass(frozen=True)
class Contents:
    folder: Folder
    mail: np.ndarray = field(default_factory=lambda: np.zeros(0, TRAITS))
    moved_out: int = 0  # not counting its busiest day: one tidying-up is not a habit


def assign_roles(contents: Sequence[Contents], account: Account) -> list[RoleChoice]:
    choices = [role_by_name(folder.folder, account) for folder in contents]
    undecided = [folder for folder, choice in zip(contents, choices, strict=True) if choice is None]
    buckets = _unnamed_time_buckets(undecided)
    return [choice or _by_data(folder, buckets) for folder, choice in zip(contents, choices, strict=True)]


def _by_data(contents: Contents, buckets: set[str]) -> RoleChoice:
    if 2 * contents.mail["is_stub"].sum() > len(contents.mail):
        return RoleChoice(Role.SYSTEM, "it holds calendar entries or contacts, not mail", True)
    if contents.folder.path in buckets:
        return RoleChoice(Role.TIME, "it and its siblings hold the same people's mail, one period after another", True)
    if contents.moved_out >= max(PASSED_THROUGH, 2 * len(contents.mail)):
        return RoleChoice(Role.WORKFLOW, f"mail passes through it: {contents.moved_out} messages have moved on", True)
    return TOPIC_BY_DEFAULT


def _unnamed_time_buckets(contents: Sequence[Contents]) -> set[str]:
    """Consecutive projects also follow each other in time, but with other people."""
    families: defaultdict[tuple[str, str], list[tuple[float, float, Contents]]] = defaultdict(list)
    for folder in contents:
        dates = folder.mail["sent"][folder.mail["sent"] != 0]
        if len(dates) >= BUCKET_SIZE and not split_period(folder.folder.path)[1]:
            parent, _, name = without_root(folder.folder.path).rpartition("/")
            first, last = np.quantile(dates, [0.02, 0.98])
            families[parent, "" if parent else name.rstrip("0123456789")].append((first, last, folder))
    buckets = set()
    for family in families.values():
        family.sort(key=lambda period: period[0])
        if len(family) >= BUCKETS and all(a[1] <= b[0] and _same_people(a[2], b[2]) for a, b in pairwise(family)):
            buckets |= {folder.folder.path for _, _, folder in family}
    return buckets


def _same_people(first: Contents, second: Contents) -> bool:
    a, b = (Counter(folder.mail["author"].tolist()) for folder in (first, second))
    shared = a.keys() & b.keys()
    return len(shared) >= 5 and sum(min(a[who] / a.total(), b[who] / b.total()) for who in shared) >= SAME_PEOPLE
