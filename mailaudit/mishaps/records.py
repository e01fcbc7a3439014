"""What may yet become a mishap."""

from dataclasses import dataclass, field
from typing import NamedTuple

from mailaudit.store.messages import Messages
from mailaudit.store.record import RecordWithoutMail, StoredRecord, Timestamp


class DoubtedDelivery(NamedTuple):
    message: int
    folder: int
    origin: str  # its sender or list
    until: Timestamp


@dataclass
class DoubtedDeliveries(StoredRecord, stored_as="doubted deliveries"):
    deliveries: list[DoubtedDelivery] = field(default_factory=list)

    def forget(self, remaining: Messages) -> None:
        self.deliveries = [delivery for delivery in self.deliveries if remaining.envelopes([delivery.message])]


@dataclass
class JudgedSplits(RecordWithoutMail, stored_as="judged splits"):
    """How many messages the owner had moved when the rest were last judged. By the old folder, then by the new."""

    sizes: dict[int, dict[int, int]] = field(default_factory=dict)
