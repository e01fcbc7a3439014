"""What one audit leaves for the next."""

from dataclasses import dataclass, field

from mailaudit.store.record import RecordWithoutMail


@dataclass
class FindingShifts(RecordWithoutMail, stored_as="shifts of findings"):
    """How much the owner's answers had shifted the odds of each finding."""

    by_message: dict[int, float] = field(default_factory=dict)
