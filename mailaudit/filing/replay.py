"""How the model would have done on an account's latest mail. It is the very replay that builds it."""

from dataclasses import dataclass

import numpy as np

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.workspace import Workspace
from mailaudit.embed.nearest import ABSENT
from mailaudit.learning.build import build
from mailaudit.learning.load import load_placements
from mailaudit.model.model import Model, Predictions
from mailaudit.model.suggestion import LEAVE
from mailaudit.model.ties import DAY
from mailaudit.store.account import AccountStore
from mailaudit.views.plain import counted


@dataclass(frozen=True)
class Trial:
    """What filing by itself would have done with the latest month of mail whose fate is known."""

    messages: int
    filed: int
    wrong: int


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
    """The later half of what a build asks about, when the record has had time to form."""
    names: list[str] = []
    replayed: list[Replayed] = []

    def observe(model: Model, answers: Predictions, truth: np.ndarray) -> None:
        mail, tables = answers.queries.mail, model.tables
        tied = tables.tied("sender", mail.keys, mail.days)
        usual = tables.votes(tied, np.ones(tied.shape))[:, 1:]
        for at, chances in enumerate(answers.chances.tolist()):
            replayed.append(
                Replayed(
                    sent=float(mail.days[at]) * DAY,
                    topics=tuple(names[topic] for topic in np.flatnonzero(truth[at]) if topic != LEAVE),
                    suggested=tuple(names[topic] for topic in answers.topics[at, :3] if topic != ABSENT),
                    confidence=chances[0],
                    sure=bool(answers.sure[at]),
                    leave=1 - sum(chances),
                    by_sender=names[1 + usual[at].argmax()] if usual[at].any() else None,
                )
            )

    load_placements(store, work.account)
    labels = Labels.read(store, work.account)
    names += ["", *(topic.name for topic in labels.topics.values())]
    build(store, work, observe)
    # The names are those of the model's topics only if no folder has come or gone meanwhile.
    if Labels.read(store, work.account).topics != labels.topics:
        return replay(store, work)
    return replayed[len(replayed) // 2 :]


def trial_of(replayed: list[Replayed], seconds: float = MONTH_SECONDS) -> Trial:
    """What filing by itself would have done with the latest of them."""
    latest = [replay for replay in replayed if replay.sent > replayed[-1].sent - seconds]
    return Trial(
        len(latest),
        sum(replay.sure for replay in latest),
        sum(replay.sure and not replay.is_right for replay in latest),
    )


def describe_trial(trial: Trial) -> str:
    if not trial.filed:
        return "Of your last month of mail, mailaudit would have filed nothing by itself: it is not sure enough yet."
    return (
        f"Of the {counted(trial.messages, 'message')} of your last month, mailaudit would have filed "
        f"{trial.filed:,} by itself, {trial.wrong or 'none'} of them otherwise than you did."
    )
