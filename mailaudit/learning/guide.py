"""The owner's answers to questions, from the store to the form in which they correct the model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mailaudit.accounts.labels import Labels
from mailaudit.config import caseless
from mailaudit.embed.nearest import ABSENT
from mailaudit.model.answers import SURE_FROM, Answered, Described
from mailaudit.model.model import Predictions
from mailaudit.model.suggestion import LEAVE
from mailaudit.model.ties import DAY
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor
from mailaudit.store.questions import Decision

# The latest count. Mail has long been filed by the others, and teaches that way.
MOST_ANSWERS = 400


@dataclass(frozen=True)
class GivenAnswer:
    message: int
    heap: int  # the folder where it lay
    kind: Decision
    at: float
    path: str = ""
    label: int | None = None  # if that is a topic's
    is_a_move: bool = False


def answers_given(store: AccountStore, labels: Labels) -> list[GivenAnswer]:
    """The latest last. To move a message that was asked about is to answer, and overrules what was said before."""
    if not (asked := store.questions.all()):
        return []
    now_is, given = store.folders.successors(), []
    paths = {stored.id: stored.folder.path for stored in store.folders.present()}
    named = {caseless(path): id_ for id_, path in paths.items()}
    last_moves = {placing.message: placing for placing in store.lessons.placings([row.message for row in asked])}
    for question in asked:
        heap, move = now_is[question.folder], last_moves.get(question.message)
        answer = GivenAnswer(question.message, heap, Decision(question.reply or Decision.SKIP), question.at)
        target = now_is[question.target] if question.target else named.get(caseless(question.name or ""))
        is_by_hand = move and move.actor != Actor.AUTOMATIC and not move.in_a_group and move.at >= question.at
        if move and is_by_hand and now_is[move.target] in paths.keys() - {heap, target}:
            answer, target = replace(answer, kind=Decision.FOLDER, at=move.at, is_a_move=True), now_is[move.target]
        elif not question.reply or (question.target and target not in paths):
            continue
        path = paths[target] if target else question.name or ""
        given.append(replace(answer, path=path, label=labels.of_folder.get(target or 0) or None))
    return sorted(given, key=lambda answer: answer.at)[-MOST_ANSWERS:]


@dataclass(frozen=True)
class Guide:
    given: list[GivenAnswer]
    answered: Answered
    paths: dict[int, str]  # of the topics beyond the model's own

    @classmethod
    def of(cls, given: list[GivenAnswer], columns: Sequence[int], numbers: Sequence[int], mail: Described) -> "Guide":
        """columns: the label of each of the model's topics. numbers: of mail, which has all that was answered."""
        places, paths = {number: at for at, number in enumerate(numbers)}, dict[str, tuple[int, str]]()

        def topic_of(answer: GivenAnswer) -> int:
            if answer.kind == Decision.LEAVE:
                return LEAVE
            if answer.label in columns:
                return columns.index(answer.label)
            return paths.setdefault(caseless(answer.path), (len(columns) + len(paths), answer.path))[0]

        def mail_of(answers: list[GivenAnswer]) -> Described:
            return mail[np.array([places[answer.message] for answer in answers], int)]

        placed = [answer for answer in given if answer.kind in (Decision.FOLDER, Decision.LEAVE)]
        mixed = mail_of([answer for answer in given if answer.kind == Decision.APART])
        answered = Answered(mail_of(placed), np.array(list(map(topic_of, placed)), int), mixed)
        return cls(given, answered, dict(paths.values()))

    def applied_to(self, predictions: Predictions, mail: Described, numbers: np.ndarray) -> Predictions:
        """numbers: the store's, of this mail; 0 for a message that it does not have."""
        corrected, width = self.answered.corrected(mail), predictions.topics.shape[1]
        scores, confidence, is_answered = corrected.scores, corrected.confidence, corrected.is_answered
        placed = [answer.message for answer in self.given if answer.kind in (Decision.FOLDER, Decision.LEAVE)]
        own, answers = np.nonzero(numbers[:, None] == np.array(placed, int))
        scores[own, self.answered.topics[answers]], confidence[own], is_answered[own] = 2, 1, True

        scores = np.pad(scores.clip(0), ((0, 0), (0, width)))
        topics = np.argsort(-scores, axis=1, kind="stable")[:, :width]
        shares = np.take_along_axis(scores, topics, 1)
        chances = shares * ((1 - confidence) / np.maximum(shares[:, 1:].sum(axis=1), 0.5))[:, None]
        chances[:, 0] = confidence
        # The answers were about mail that was there. Filing by itself needs a record on new mail.
        was_there = mail.days <= self.given[-1].at / DAY
        was_sure = predictions.sure & (topics[:, 0] == predictions.topics[:, 0])
        return replace(
            predictions,
            topics=np.where(is_answered[:, None], np.where(shares > 0, topics, ABSENT), predictions.topics),
            chances=np.where(is_answered[:, None], np.minimum(chances, chances[:, :1]), predictions.chances),
            sure=np.where(is_answered, (confidence >= SURE_FROM) & (was_there | was_sure), predictions.sure),
            is_answered=is_answered,
        )
