"""Finding the messages and folders that the user names."""

import difflib
import re
import unicodedata
from collections.abc import Sequence

from mailaudit.config import caseless
from mailaudit.errors import UsageError
from mailaudit.jobs.answers.open import proposals
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder
from mailaudit.text.folder_names import system_use, without_root


def locate(works: Sequence[Workspace], id_: str) -> tuple[Workspace, int]:
    """The account, and the store's number. The start of an id will do."""
    [(work, [number])] = locate_all(works, [id_], threads=False)
    return work, number


def locate_all(works: Sequence[Workspace], ids: Sequence[str], *, threads: bool) -> list[tuple[Workspace, list[int]]]:
    """By account. threads: whether an id stands for its whole finding."""
    matches = dict.fromkeys(map(checked_id, ids), 0)
    if not matches:
        raise UsageError("Name at least one ID. `mailaudit audit` lists them.")
    chosen = []
    for work in (work for work in works if work.is_known()):
        with work.store() as store:
            named = []
            for id_ in matches:
                named += (numbers := store.messages.starting_with(id_))
                matches[id_] += len(numbers)
            if named:
                chosen.append((work, _with_threads(store, named) if threads else list(dict.fromkeys(named))))
    for id_, count in matches.items():
        if count == 0:
            raise UsageError(f"No message has the id {id_}. `mailaudit audit` lists the current ones.")
        if count > 1:
            raise UsageError(f"Several messages have the id {id_}. Give all of the id, and the account with --account.")
    return chosen


def checked_id(id_: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{4,32}", wanted := id_.strip().lower()):
        raise UsageError(f"{id_!r} is no message id. Ids look like 3fa9c1d07b42, and `mailaudit audit` lists them.")
    return wanted


def _with_threads(store: AccountStore, messages: list[int]) -> list[int]:
    """These messages, and the others of their findings."""
    wanted, reported = set(messages), store.findings.open()
    leads = {(one.finding.lead, one.folder) for one in reported if one.message in wanted}
    return list(dict.fromkeys(messages + [one.message for one in reported if (one.finding.lead, one.folder) in leads]))


def folder_named(store: AccountStore, path: str) -> StoredFolder:
    folders = {stored.folder.path: stored for stored in store.folders.present()}
    wanted = caseless(path.strip("/ "))
    matches = (
        [path] * (path in folders)
        or [name for name in folders if unicodedata.normalize("NFC", name) == unicodedata.normalize("NFC", path)]
        or [name for name in folders if caseless(name) == wanted]
        or [name for name in folders if caseless(without_root(name)) == wanted]
    )
    if len(matches) != 1:
        close = matches or difflib.get_close_matches(path, folders, 1)
        remedy = f"Did you mean {close[0]!r}?" if close else "`mailaudit folders` lists them."
        raise UsageError(f"mailaudit follows no folder {path!r}. {remedy}")
    return folders[matches[0]]


def lying_in(store: AccountStore, path: str, message_ids: Sequence[str], ids: Sequence[str]) -> list[int]:
    """The messages of that folder which one of these names beyond doubt."""
    folder = folder_named(store, path).id
    named = [*map(store.messages.with_message_id, filter(None, message_ids))]
    named += map(store.messages.starting_with, map(checked_id, ids))
    there = ([one for one in numbers if store.mirror.keys_of(one, folder)] for numbers in named)
    return list(dict.fromkeys(numbers[0] for numbers in there if len(numbers) == 1))


def origin_of(store: AccountStore, message: int, target: int | None) -> int | None:
    """The folder to take a message from, where the user names none. Of several, it can only be the inbox."""
    holders = store.mirror.folders_holding([message])
    if len(holders) > 1:
        holders = {
            id_
            for id_ in holders - {target}
            if len(holders - {target}) == 1 or system_use(store.folders.get(id_)) == "inbox"
        }
    return holders.pop() if len(holders) == 1 else None


def locate_proposal(works: Sequence[Workspace], name: str) -> tuple[Workspace, str, list[int]]:
    """The account, the proposed folder's name, and the numbers of its members."""
    for work in (work for work in works if work.is_known()):
        with work.store() as store:
            for proposal in proposals(store):
                if caseless(proposal.name) == caseless(name.strip()):
                    numbers = (store.messages.number_of(member.fingerprint) for member in proposal.members)
                    return work, proposal.name, list(filter(None, numbers))
    raise UsageError(f"No folder {name!r} is proposed. `mailaudit advice` lists the proposals.")
