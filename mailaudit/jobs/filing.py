"""Which messages are filed under which topics."""

from dataclasses import dataclass

import numpy as np

from mailaudit.config import Account
from mailaudit.detect.roles import cast
from mailaudit.domain import Role
from mailaudit.store.account import AccountStore


@dataclass(frozen=True)
class Filing:
    topics: list[str]
    numbers: np.ndarray  # (messages,) the store's numbers, ascending
    labels: np.ndarray  # (messages,) one of the message's topics
    shared: np.ndarray  # (messages,) whether it is in several
    unfiled: int

    def obstacle(self) -> str:
        """Why this cannot be audited, if so."""
        if not self.topics and not self.unfiled:
            return "There is no mail in this mailbox, so there is nothing to report."
        if not self.topics:
            return (
                "No mail is filed in a topic folder (Inbox, Sent and the like are none), so there is nothing to report."
            )
        if len(self.topics) == 1:
            return f"All filed mail is in one folder, {self.topics[0]}, so there is nothing to compare or report."
        return ""


def load_filing(store: AccountStore, account: Account) -> Filing:
    with store.transaction(write=False):
        folders, placements = store.mirror.folders(), store.mirror.placements()
    paths = {one.id: one.folder.path for one in folders if cast(one.folder, account).role == Role.TOPIC}
    filed = [(number, paths[folder]) for number, folder in placements if folder in paths]
    numbers, first, places = np.unique(np.array([n for n, _ in filed], np.int64), return_index=True, return_counts=True)
    topics, labels = np.unique([filed[at][1] for at in first], return_inverse=True)
    return Filing(topics.tolist(), numbers, labels, places > 1, len({n for n, _ in placements}) - len(numbers))
