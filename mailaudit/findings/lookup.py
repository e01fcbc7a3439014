"""Finding the messages and folders that the user names."""

from collections.abc import Sequence

from mailaudit.accounts.lookup import checked_id
from mailaudit.accounts.workspace import Workspace
from mailaudit.config import caseless
from mailaudit.errors import UsageError
from mailaudit.findings.open import proposals
from mailaudit.findings.stored import unanswered
from mailaudit.store.account import AccountStore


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


def _with_threads(store: AccountStore, messages: list[int]) -> list[int]:
    """These messages, and the others of their findings."""
    wanted, reported = set(messages), unanswered(store)
    leads = {(found.finding.lead, found.folder) for found in reported if found.message in wanted}
    return list(
        dict.fromkeys(messages + [found.message for found in reported if (found.finding.lead, found.folder) in leads])
    )


def locate_proposal(works: Sequence[Workspace], name: str) -> tuple[Workspace, str, list[int]]:
    """The account, the proposed folder's name, and the numbers of its members."""
    for work in (work for work in works if work.is_known()):
        with work.store() as store:
            for proposal in proposals(store):
                if caseless(proposal.name) == caseless(name.strip()):
                    numbers = (store.messages.number_of(member.fingerprint) for member in proposal.members)
                    return work, proposal.name, list(filter(None, numbers))
    raise UsageError(f"No folder {name!r} is proposed. `mailaudit advice` lists the proposals.")
