"""Where filing by itself stands, and the heaps that are worth sorting."""

from dataclasses import dataclass, field

from mailaudit.store.record import RecordWithoutMail, Timestamp

# By fingerprint: when it arrived, and when it was first seen to be read.
Waiting = dict[str, tuple[Timestamp, Timestamp | None]]


@dataclass
class WaitingMail(RecordWithoutMail, stored_as="waiting mail"):
    """New mail that may yet be filed."""

    last_event: int | None = None  # None before the first pass
    waiting: Waiting = field(default_factory=dict)


@dataclass
class RuledMail(RecordWithoutMail, stored_as="ruled mail"):
    last_event: int = 0  # the rules have seen what arrived up to it


@dataclass
class AutoFiling(RecordWithoutMail, stored_as="auto filing"):
    machine: str | None = None  # a random token
    stopped: tuple[int, int] | None = None  # so many were taken back, of so many
    judged_from: Timestamp = 0
    told_batch: int = 0  # the last that a digest has listed


@dataclass
class Backlog(RecordWithoutMail, stored_as="backlog"):
    """Counts of sure messages, by folder."""

    sought: Timestamp = 0
    news: dict[str, int] = field(default_factory=dict)
    told: dict[str, int] = field(default_factory=dict)
