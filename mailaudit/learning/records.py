"""How the model and its index are doing, for whoever has not loaded them."""

from dataclasses import dataclass, field

from mailaudit.model.suggestion import RunningScore
from mailaudit.store.record import RecordWithoutMail


@dataclass
class LastScore(RecordWithoutMail, stored_as="last score"):
    score: RunningScore = field(default_factory=RunningScore)


@dataclass
class IndexFault(RecordWithoutMail, stored_as="index fault"):
    message: str = ""
