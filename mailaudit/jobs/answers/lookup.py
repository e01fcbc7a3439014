"""Finding the messages and folders that the user names."""

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from mailaudit.errors import UsageError
from mailaudit.jobs.answers.open import proposals
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore
from mailaudit.store.mirror import StoredFolder


def locate(works: Sequence[Workspace], id_: str) -> tuple[Workspace, int]:
    """The account, and the store's number. The start of an id will do."""
    wanted = id_.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{4,32}", wanted):
        raise UsageError(f"{id_!r} is no message id. Ids look like 3fa9c1d07b42, and `mailaudit audit` lists them.")
    found = []
    for work in works:
        if work.is_known():
            with work.store() as store:
                found += [(work, number) for number in store.messages.starting_with(wanted)]
    if not found:
        raise UsageError(f"No message has the id {wanted}. `mailaudit audit` lists the current ones.")
    if len(found) > 1:
        raise UsageError(f"Several messages have the id {wanted}. Give all of the id, and the account with --account.")
    return found[0]


def locate_all(works: Sequence[Workspace], ids: Sequence[str], *, threads: bool) -> list[tuple[Workspace, list[int]]]:
    """By account. threads: whether an id stands for its whole finding."""
    if not ids:
        raise UsageError("Name at least one ID. `mailaudit audit` lists them.")
    numbers = defaultdict(list)
    for work, number in (locate(works, id_) for id_ in ids):
        numbers[work.name].append(number)
    chosen = []
    for work in (work for work in works if work.name in numbers):
        with work.store() as store:
            named = list(dict.fromkeys(numbers[work.name]))
            chosen.append((work, _with_threads(store, named) if threads else named))
    return chosen


def _with_threads(store: AccountStore, messages: Iterable[int]) -> list[int]:
    """These messages, and the others of their findings."""
    wanted, reported = list(messages), store.findings.open()
    leads = {(one.finding.lead, one.folder) for one in reported if one.message in wanted}
    return list(dict.fromkeys(wanted + [one.message for one in reported if (one.finding.lead, one.folder) in leads]))


def folder_named(store: AccountStore, path: str) -> StoredFolder:
    folders = {stored.folder.path: stored for stored in store.mirror.folders()}
    matches = (
        [path] if path in folders else [name for name in folders if name.casefold() == path.strip("/ ").casefold()]
    )
    if len(matches) != 1:
        close = matches or difflib.get_close_matches(path, folders, 1)
        remedy = f"Did you mean {close[0]!r}?" if close else "`mailaudit folders` lists them."
        raise UsageError(f"mailaudit follows no folder {path!r}. {remedy}")
    return folders[matches[0]]


def locate_proposal(works: Sequence[Workspace], name: str) -> tuple[Workspace, str, list[int]]:
    """The account, the proposed folder's name, and the numbers of its members."""
    for work in (work for work in works if work.is_known()):
        with work.store() as store:
            for proposal in proposals(store):
                if proposal.name.casefold() == name.strip().casefold():
                    numbers = (store.messages.number_of(member.fingerprint) for member in proposal.members)
                    return work, proposal.name, list(filter(None, numbers))
    raise UsageError(f"No folder {name!r} is proposed. `mailaudit advice` lists the proposals.")
