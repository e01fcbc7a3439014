"""Finding a message by the id that reports show."""

import re
from collections.abc import Sequence

from mailaudit.errors import UsageError
from mailaudit.jobs.answers.open import proposals
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.database import account_names


def locate(works: Sequence[Workspace], id_: str) -> tuple[Workspace, int]:
    """The account, and the store's number. The start of an id will do."""
    wanted = id_.strip().lower()
    if not re.fullmatch(r"[0-9a-f]{4,32}", wanted):
        raise UsageError(f"{id_!r} is no message id. Ids look like 3fa9c1d07b42, and `mailaudit audit` lists them.")
    found = []
    for work in works:
        if work.name in account_names(work.state):
            with work.store() as store:
                found += [(work, number) for number in store.messages.starting_with(wanted)]
    if not found:
        raise UsageError(f"No message has the id {wanted}. `mailaudit audit` lists the current ones.")
    if len(found) > 1:
        raise UsageError(f"Several messages have the id {wanted}. Give all of the id, and the account with --account.")
    return found[0]


def locate_proposal(works: Sequence[Workspace], name: str) -> tuple[Workspace, str, list[int]]:
    """The account, the proposed folder's name, and the numbers of its members."""
    for work in (work for work in works if work.name in account_names(work.state)):
        with work.store() as store:
            for proposal in proposals(store):
                if proposal.name.casefold() == name.strip().casefold():
                    numbers = (store.messages.number_of(member.fingerprint) for member in proposal.members)
                    return work, proposal.name, list(filter(None, numbers))
    raise UsageError(f"No folder {name!r} is proposed. `mailaudit advice` lists the proposals.")
