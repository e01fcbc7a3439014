"""How the live model would have done on an account's latest mail. It is the very replay that builds it."""

import time
from dataclasses import dataclass

from mailaudit.domain import Trial
from mailaudit.jobs.labels import Labels
from mailaudit.jobs.learning.live.build import build
from mailaudit.jobs.learning.live.lessons import Lesson, lessons_of
from mailaudit.jobs.workspace import Workspace
from mailaudit.model.live.model import Answer, LiveModel
from mailaudit.store.account import AccountStore

MONTH_SECONDS = 30 * 86400


@dataclass(frozen=True)
class Replayed:
    """Topics go by their names."""

    sent: float
    topics: tuple[str, ...]  # where the owner filed it; none if it was left
    suggested: tuple[str, ...]
    confidence: float
    sure: bool
    leave: float
    by_sender: str | None  # where the sender's mail mostly went

    @property
    def is_right(self) -> bool:
        return bool(self.suggested) and self.suggested[0] in self.topics


def replay(store: AccountStore, work: Workspace) -> list[Replayed]:
    """The later half of what the build asks about, when the running score has had time to form."""
    now = time.time()
    replayed: list[Replayed] = []

    def observe(model: LiveModel, answer: Answer, lesson: Lesson) -> None:
        confidence = answer.chances[0] if answer.chances else 0.0
        rows, _ = model.ledger.nearest_in_time(answer.case.tied["sender"], answer.case.day)
        usual = [label for label in model.ledger.rows["label"][rows].tolist() if label in names]
        replayed.append(
            Replayed(
                sent=min(lesson.sent, now),
                topics=tuple(names[label] for label in lesson.labels if label in names),
                suggested=tuple(names[label] for label in answer.labels[:3]),
                confidence=confidence,
                sure=model.score.is_sure(confidence),
                leave=answer.leave,
                by_sender=names[max(usual, key=usual.count)] if usual else None,
            )
        )

    with store.transaction(write=False):
        labels = Labels.read(store, work.account)
        names = {label: topic.name for label, topic in labels.topics.items()}
        build(store, work, labels, lessons_of(store, labels, None, now), now, observe)
    return replayed[len(replayed) // 2 :]


def trial_of(replayed: list[Replayed], seconds: float = MONTH_SECONDS) -> Trial:
    """What filing by itself would have done with the latest of them."""
    latest = [one for one in replayed if one.sent > replayed[-1].sent - seconds]
    return Trial(len(latest), sum(one.sure for one in latest), sum(one.sure and not one.is_right for one in latest))
