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
        unconfirmed = [one.secret for one in self.editions if not (one.is_delivered or one.read)]
        self.editions = [
            one
            for one in self.editions
            if edition.at - one.at < REMEMBERED_SECONDS and one.secret not in unconfirmed[: 1 - MOST_UNCONFIRMED]
        ] + [edition]
        known = {None, *(one.secret for one in self.editions)}
        self.tasks = [one for one in self.tasks if one.told_in in known or one.edition in known]
        self.save()

    def confirm_delivery(self) -> None:
        self.editions[-1].is_delivered = True
        self.save()

    def edition(self, secrets: Iterable[str]) -> Edition | None:
        return next((one for secret in secrets for one in self.editions if one.secret == secret), None)

    def stands(self, task: Task) -> bool:
        """Whether it has changed something that has not been taken back, by whatever means."""
        if task.verb == Verb.MOVE:
            return any(one.in_force for one in self.store.events.with_ids(task.events))
        if not (task.item and task.kept):
            return False
        here = self.store.folders.successors()[task.item.folder]
        return not {what for folder, _, what in self.store.answers.keeps() if folder == here}.isdisjoint(task.kept)
