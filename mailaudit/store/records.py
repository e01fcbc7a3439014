"""What the state keeps about itself."""

from dataclasses import dataclass

from mailaudit.store.record import RecordWithoutMail


@dataclass
class UnfinishedUpgrade(RecordWithoutMail, stored_as="unfinished upgrade"):
    """What an upgrade has left to do, because it needs the mailbox, beside the queues of messages to fetch again."""

    misread_files: bool = False
    unknown_exclusions: bool = False
    # How many messages have changed for the models.
    texts_changed: int = 0
    headers_changed: int = 0
