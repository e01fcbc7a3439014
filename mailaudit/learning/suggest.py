"""The best folders for any message, filed or not. The button, sort and filing by itself all ask here."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from mailaudit.accounts.lookup import origin_of
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.accounts.years import Years
from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.nearest import ABSENT
from mailaudit.learning.guide import Guide
from mailaudit.learning.online import OnlineModel, up_to_date
from mailaudit.learning.ruled import ruled
from mailaudit.learning.stored import StoredEnvelopes
from mailaudit.mail.message import Envelope, Message
from mailaudit.model.model import Asked, Predictions
from mailaudit.model.reasons import ReasonBuilder
from mailaudit.model.suggestion import LEAVE, SETTLED_FROM, Example, Ranking, Reason, Suggestion
from mailaudit.model.wording import SIMILAR
from mailaudit.store.account import AccountStore

log = logging.getLogger(__name__)

SUGGESTIONS = 3
# Below this chance, a folder is not worth naming after the best.
FAINT = 0.003
NOTHING_FILED = "No mail is filed in a topic folder yet, so there is nothing to suggest."


class Suggester:
    """A message that is already filed does not speak for itself. A rule comes first, and no closed folder is named."""

    def __init__(self, online: OnlineModel, store: AccountStore) -> None:
        self._online, self._store, self._years = online, store, Years(store)
        self._book = RuleBook(store)

    def suggest(self, messages: Sequence[Message], count: int = SUGGESTIONS) -> list[Ranking]:
        rankings = []
        for message in messages:
            with self._online.lock:
                guide, number = self._online.guide(self._store), self._number_of(message)
                answers = self._predicted(guide, np.array([number]), self._asked(message))
                rankings.append(self._ranking(answers, 0, message.envelope, count, {}, self._reasons(answers)))
        return rankings

    def best_folders(self, numbers: Sequence[int], *, any_folder: bool = False) -> dict[int, Ranking]:
        """For many stored messages, without reasons. any_folder: also one that is no topic yet, if answers name it."""
        online, store, found = self._online, self._store, {}
        with online.lock, online.work.progress("Sorting", len(numbers)) as advance:
            guide, blocks = online.guide(store), online.asked_in_blocks(store, np.array(numbers, int))
            paths = guide.paths if guide and any_folder else {}
            while some := list(islice(blocks, 4)):
                predicted = on_all_cores(lambda block: self._predicted(guide, *block), some)
                for (block, _), answers in zip(some, predicted, strict=True):
                    for at, envelope in enumerate(StoredEnvelopes(store, block)):
                        found[int(block[at])] = self._ranking(answers, at, envelope, 1, paths)
                    advance(len(block))
        return found

    def nearest(self, message: Message) -> tuple[Example, ...]:
        with self._online.lock:
            return self._reasons(self._online.model.ask(self._asked(message))).nearest(SIMILAR)

    def _number_of(self, message: Message) -> int:
        return self._store.messages.number_of(message.envelope.fingerprint) or 0

    def _asked(self, message: Message) -> Asked:
        rows = self._online.rows_of([self._number_of(message)])
        return self._online.asked(self._store, [message]) if rows[0] == ABSENT else self._online.model.own(rows)

    def _predicted(self, guide: Guide | None, numbers: np.ndarray, asked: Asked) -> Predictions:
        model = self._online.model
        predictions = model.ask(asked)
        return guide.applied_to(predictions, model.described(asked, predictions), numbers) if guide else predictions

    def _reasons(self, answers: Predictions) -> ReasonBuilder:
        online = self._online
        envelopes = StoredEnvelopes(self._store, online.numbers)
        return ReasonBuilder(online.model.tables, online.topics, envelopes, answers.queries)

    def _ranking(
        self,
        answers: Predictions,
        at: int,
        envelope: Envelope,
        count: int,
        paths: Mapping[int, str],
        reasons: ReasonBuilder | None = None,
    ) -> Ranking:
        """paths: of the topics beyond the model's own that may be suggested."""
        if by_rule := ruled(self._book, envelope, self._store.name):
            return by_rule
        # What is left is a rule whose folder is gone or closed. The model does not file its mail.
        can_be_sure = not self._book.rule_for(envelope)
        topics, best, suggestions = self._online.topics, answers.topics[at, 0], list[Suggestion]()
        in_folders, is_answered = 0.0, answers.is_answered is not None and answers.is_answered[at]
        for topic, chance in zip(answers.topics[at].tolist(), answers.chances[at].tolist(), strict=True):
            is_known = 0 <= topic < len(topics) and topics[topic].folders
            in_folders += chance * bool(is_known or topic in paths)
            if not (is_known or topic in paths) or len(suggestions) == count or (suggestions and chance < FAINT):
                continue
            folder = paths.get(topic) or topics[topic].folder_for(envelope.year)
            if folder in self._book.closed_paths:
                continue
            reason = reasons.reason_for(topic, folder) if reasons else Reason()
            if reasons and is_answered and topic == best:
                reason = replace(reason, facts=(f"You answered that mail like this goes to {folder}.", *reason.facts))
            if objection := self._years.objection(folder, envelope.year):
                reason = replace(reason, facts=(f"But {objection}.", *reason.facts))
            is_sure = bool(answers.sure[at] and topic == best) and not objection and can_be_sure
            suggestions.append(Suggestion(folder, chance, reason, is_sure))
        is_left = bool(best == LEAVE and answers.chances[at, 0] >= SETTLED_FROM)
        return Ranking(suggestions, max(0.0, 1 - in_folders), is_left, account=self._store.name)


def suggest_for(work: Workspace, messages: Sequence[Message]) -> list[Ranking]:
    with work.store() as store:
        if not (online := up_to_date(store, work)):
            book = RuleBook(store)
            if not all(by_rules := [ruled(book, message.envelope, work.name) for message in messages]):
                log.info(NOTHING_FILED)
            return [by_rule or Ranking(account=work.name) for by_rule in by_rules]
        return Suggester(online, store).suggest(messages)


def offer_sure_folders(work: Workspace, messages: Sequence[int]) -> None:
    """For a bare `move` of mail that no folder has been named for yet."""
    with work.store() as store:
        origins = {
            message: origin
            for message in messages
            if not store.findings.offered(message) and (origin := origin_of(store, message, None))
        }
        if not (origins and (online := up_to_date(store, work))):
            return
        ids = {stored.folder.path: stored.id for stored in store.folders.present()}
        rankings = Suggester(online, store).best_folders(list(origins))
        sure = ((message, best) for message, ranking in rankings.items() for best in ranking.suggestions if best.sure)
        with store.transaction():
            store.findings.offer((message, origins[message], ids[best.folder]) for message, best in sure)
