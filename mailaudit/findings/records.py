"""What an audit leaves beside its findings."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mailaudit.store.messages import Messages
from mailaudit.store.record import StoredRecord, Timestamp


class StoredProposal(NamedTuple):
    name: str
    phrases: tuple[str, ...]
    fingerprints: list[str]


@dataclass
class LastAudit(StoredRecord, stored_as="last audit"):
    at: Timestamp | None = None
    obstacle: str = ""  # why nothing could be judged
    proposals: list[StoredProposal] = field(default_factory=list)
    twins: list[tuple[tuple[str, str], float]] = field(default_factory=list)  # two paths, and their overlap

    def forget(self, remaining: Messages) -> None:
        self.proposals = [
            proposal for proposal in self.proposals if all(map(remaining.number_of, proposal.fingerprints))
        ]
