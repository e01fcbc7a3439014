"""Which stored account a label in the configuration stands for. Its source decides; a label is only a hint."""

import itertools
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mailaudit.config import AccountSource

# Follows the label of an account that had to give it up.
FORMER = ".old"


@dataclass(frozen=True)
class StoredAccount:
    id: int
    name: str  # its last label, or its path if it never had one
    source: AccountSource | None  # None in the older formats
    is_copy: bool  # a rename under an older format left it behind
    is_empty: bool

    @property
    def has_label(self) -> bool:
        return not Path(self.name).is_absolute()


def match(stored: Iterable[StoredAccount], labels: Mapping[str, AccountSource]) -> dict[str, StoredAccount]:
    """Each stored account goes to one label at most. Labels that have none are left out."""
    free, matched = _without_copies(stored), {}
    rules: tuple[Callable[[StoredAccount, str, AccountSource], bool], ...] = (
        lambda account, label, source: (account.name, account.source) == (label, source),
        lambda account, label, source: account.has_label and account.source == source,
        lambda account, label, source: (account.name, account.source) == (label, None),
        lambda account, label, source: account.source == source,
        lambda account, label, source: account.name == label and _has_moved(account.source, source),
    )
    for rule in rules:
        for label, source in labels.items():
            fitting = [account for account in free if label not in matched and rule(account, label, source)]
            if fitting:
                matched[label] = fitting[0]
                free.remove(fitting[0])
    return matched


def foresee(
    stored: Sequence[StoredAccount], labels: Mapping[str, AccountSource]
) -> tuple[list[str], list[StoredAccount]]:
    """The labels that have never been synced, and the accounts that no label stands for, as they will be called."""
    matched, taken = match(stored, labels), {*labels, *(account.name for account in stored)}
    unsynced = [label for label in labels if label not in matched or matched[label].is_empty]
    return unsynced, [
        replace(account, name=former_name(account.name, taken)) if account.name in labels else account
        for account in stored
        if account not in matched.values()
    ]


def former_name(name: str, taken: Container[str]) -> str:
    choices = (f"{name}{FORMER}{count if count > 1 else ''}" for count in itertools.count(1))
    return next(choice for choice in choices if choice not in taken)


def find(stored: Iterable[StoredAccount], name: str, source: AccountSource) -> StoredAccount | None:
    """For a job. The configuration may have changed since it began, so its source may be the earlier one."""
    accounts = _without_copies(stored)
    return match(accounts, {name: source}).get(name) or next(
        (account for account in accounts if account.name == name and _has_moved(source, account.source)), None
    )


def may_be(account: StoredAccount, label: str, source: AccountSource) -> bool:
    """Whether it is worth asking the mailbox if it holds this account's mail."""
    if account.is_copy or account.is_empty:
        return False
    if not (before := account.source):
        return True
    if bool(before.path) != bool(source.path):
        return False
    return account.name.startswith(label + FORMER) or (_is_gone(before) if before.path else before.user == source.user)


def _has_moved(before: AccountSource | None, now: AccountSource | None) -> bool:
    """Under one label. A bare user name may be anyone's on another server."""
    if not (before and now):
        return False
    if before.path and now.path:
        return _is_gone(before)
    return before.user == now.user and (before.host == now.host or "@" in now.user)


def _is_gone(source: AccountSource) -> bool:
    try:
        Path(source.path).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False


def _without_copies(stored: Iterable[StoredAccount]) -> list[StoredAccount]:
    return [account for account in stored if not account.is_copy]
