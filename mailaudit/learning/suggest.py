"""The best folders for any message, filed or not. The button, sort and filing by itself all ask here."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mailaudit.accounts.lookup import origin_of
from mailaudit.accounts.workspace import Workspace
from mailaudit.accounts.years import Years
from mailaudit.embed.cores import on_two_cores
from mailaudit.embed.nearest import ABSENT
from mailaudit.embed.ragged import in_blocks
from mailaudit.learning.online import OnlineModel, up_to_date
from mailaudit.learning.stored import StoredEnvelopes
from mailaudit.mail.message import Envelope, Message
from mailaudit.model.model import Asked, Predictions
from mailaudit.model.reasons import ReasonBuilder
from mailaudit.model.suggestion import Example, Ranking, Reason, Suggestion
from mailaudit.model.wording import SIMILAR
from mailaudit.store.account import AccountStore

log = logging.getLogger(__name__)

SUGGESTIONS = 3
# Below this chance, a folder is not worth naming after the best.
FAINT = 0.003
NOTHING_FILED = "No mail is filed in a topic folder yet, so there is nothing to suggest."
# A block's arrays grow with its messages times the topics.
_BLOCK_CELLS, _LARGEST_BLOCK = 1 << 16, 500


class Suggester:
    """A message that is already filed does not speak for itself."""

    def __init__(self, online: OnlineModel, store: AccountStore) -> None:
        self._online, self._store, self._years = online, store, Years(store)

    def suggest(self, messages: Sequence[Message], count: int = SUGGESTIONS) -> list[Ranking]:
        rankings = []
        for message in messages:
            with self._online.lock:
                answers = self._online.model.ask(self._asked(message))
                rankings.append(self._ranking(answers, 0, message.envelope, count, self._reasons(answers)))
        return rankings

    def best_folders(self, numbers: Sequence[int]) -> dict[int, Ranking]:
        """For many stored messages, without reasons."""
        online, store, stored, found = self._online, self._store, np.array(numbers, int), {}
        rows, size = online.rows_of(stored), min(_LARGEST_BLOCK, 1 + _BLOCK_CELLS // len(online.topics))

        with online.lock, online.work.progress("Sorting", len(stored)) as advance:
            blocks = in_blocks(stored[rows != ABSENT], size) + in_blocks(stored[rows == ABSENT], size)
            for start in range(0, len(blocks), 4):
                asked = [self._asked_together(block) for block in blocks[start : start + 4]]
                for block, answers in zip(blocks[start:], on_two_cores(online.model.ask, asked), strict=False):
                    for at, (number, envelope) in enumerate(
                        zip(block.tolist(), StoredEnvelopes(store, block), strict=True)
                    ):
                        found[number] = self._ranking(answers, at, envelope, 1)
                    advance(len(block))
        return found

    def nearest(self, message: Message) -> tuple[Example, ...]:
        with self._online.lock:
            return self._reasons(self._online.model.ask(self._asked(message))).nearest(SIMILAR)

    def _asked(self, message: Message) -> Asked:
        rows = self._online.rows_of([self._store.messages.number_of(message.envelope.fingerprint) or 0])
        return self._online.asked(self._store, [message]) if rows[0] == ABSENT else self._online.model.own(rows)

    def _asked_together(self, numbers: np.ndarray) -> Asked:
        """The model has all of them, or none."""
        if (rows := self._online.rows_of(numbers))[0] != ABSENT:
            return self._online.model.own(rows)
        return self._online.asked(self._store, list(self._store.messages.read(numbers.tolist())))

    def _reasons(self, answers: Predictions) -> ReasonBuilder:
        online = self._online
        envelopes = StoredEnvelopes(self._store, online.numbers)
        return ReasonBuilder(online.model.tables, online.topics, envelopes, answers.queries)

    def _ranking(
        self, answers: Predictions, at: int, envelope: Envelope, count: int, reasons: ReasonBuilder | None = None
    ) -> Ranking:
        suggestions: list[Suggestion] = []
        for topic, chance in zip(answers.topics[at, :count].tolist(), answers.chances[at].tolist(), strict=False):
            if topic == ABSENT or (suggestions and chance < FAINT) or not self._online.topics[topic].folders:
                break
            folder = self._online.topics[topic].folder_for(envelope.year)
            reason = reasons.reason_for(topic, folder) if reasons else Reason()
            if objection := self._years.objection(folder, envelope.year):
                reason = replace(reason, facts=(f"But {objection}.", *reason.facts))
            is_sure = bool(answers.sure[at]) and not (suggestions or objection)
            suggestions.append(Suggestion(folder, chance, reason, is_sure))
        return Ranking(suggestions, max(0.0, 1 - float(answers.chances[at].sum())), account=self._store.name)


def suggest_for(work: Workspace, messages: Sequence[Message]) -> list[Ranking]:
    with work.store() as store:
        if not (online := up_to_date(store, work)):
            log.info(NOTHING_FILED)
            return [Ranking(account=work.name)] * len(messages)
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
