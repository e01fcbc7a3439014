"""Work on the mailbox that may have been cut off."""

from dataclasses import dataclass, field

from mailaudit.store.record import RecordWithoutMail, Timestamp


@dataclass
class UnfinishedUndo(RecordWithoutMail, stored_as="unfinished undo"):
    """The last undo, until it has come to its end. Given again, it goes on with that work."""

    order: str = ""
    batch: int = 0
    work: list[int] = field(default_factory=list)  # the events to undo
    at: Timestamp = 0
