"""The digests that can be answered, and what their replies have asked for."""

from collections.abc import Iterable

from mailaudit.digest.records import AnswerableDigests, Edition, Task, Verb
from mailaudit.store.account import AccountStore

ANSWERABLE_DAYS = 30
# For longer, so that a late reply is told why nothing happened.
REMEMBERED_SECONDS = 2 * ANSWERABLE_DAYS * 86400
# A delivery that failed may have arrived all the same.
MOST_UNCONFIRMED = 3


class SentDigests:
    """Whoever changes it holds the account's lock."""

    def __init__(self, store: AccountStore) -> None:
        self.store, stored = store, store.records.get(AnswerableDigests)
        self.editions, self.tasks = stored.editions, stored.tasks

    def save(self) -> None:
        self.store.records.put(AnswerableDigests(self.editions, self.tasks))

    def add(self, edition: Edition) -> None:
        unconfirmed = [edition.secret for edition in self.editions if not (edition.is_delivered or edition.read)]
        self.editions = [
            other_edition
            for other_edition in self.editions
            if edition.at - other_edition.at < REMEMBERED_SECONDS
            and other_edition.secret not in unconfirmed[: 1 - MOST_UNCONFIRMED]
        ] + [edition]
        known = {None, *(edition.secret for edition in self.editions)}
        self.tasks = [task for task in self.tasks if task.told_in in known or task.edition in known]
        self.save()

    def confirm_delivery(self) -> None:
        self.editions[-1].is_delivered = True
        self.save()

    def edition(self, secrets: Iterable[str]) -> Edition | None:
        return next((edition for secret in secrets for edition in self.editions if edition.secret == secret), None)

    def stands(self, task: Task) -> bool:
        """Whether it has changed something that has not been taken back, by whatever means."""
        if task.verb == Verb.MOVE:
            return any(event.in_force for event in self.store.events.with_ids(task.events))
        if not (task.item and task.kept):
            return False
        here = self.store.folders.successors()[task.item.folder]
        return not {what for folder, _, what in self.store.answers.keeps() if folder == here}.isdisjoint(task.kept)
