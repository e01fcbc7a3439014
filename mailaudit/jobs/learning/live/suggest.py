"""The best folders for any message, filed or not."""

import logging
import time
from collections.abc import Sequence

from mailaudit.domain import Envelope, Example, Message, Ranking, Reason, Suggestion
from mailaudit.jobs.answers.lookup import origin_of
from mailaudit.jobs.answers.years import Years
from mailaudit.jobs.learning.live.build import words_of
from mailaudit.jobs.learning.live.follower import Follower, up_to_date
from mailaudit.jobs.workspace import Workspace
from mailaudit.model.live.ledger import LEAVE
from mailaudit.model.live.reasons import Grounds, phrases_of
from mailaudit.model.live.sketch import DAY, Links, Words
from mailaudit.model.wording import EXAMPLES, SIMILAR, facts_for
from mailaudit.store.account import AccountStore

log = logging.getLogger(__name__)

SUGGESTIONS = 3
# Below this chance, a few shared words are no reason.
FAINT = 0.02
NOTHING_FILED = "No mail is filed in a topic folder yet, so there is nothing to suggest."


class Suggester:
    def __init__(self, follower: Follower, store: AccountStore) -> None:
        self._follower, self._store, self._years = follower, store, Years(store)

    def suggest(self, messages: Sequence[Message], count: int = SUGGESTIONS) -> list[Ranking]:
        """A message that is already filed does not speak for itself."""
        return [
            self._rank(one, words, count)
            for one, words in zip(messages, words_of(messages, self._follower.work), strict=True)
        ]

    def nearest(self, message: Message) -> tuple[Example, ...]:
        [words], model, paths = (
            words_of([message], self._follower.work),
            self._follower.model,
            self._store.folders.paths(),
        )
        with self._follower.lock:
            similar = Grounds(model, model.case(_links(message), words, self._number(message))).similar[:SIMILAR]
        return tuple(
            Example(self._store.messages.envelopes([number])[0], paths[places[0][0]], cosine)
            for number, _, cosine in similar
            if (places := self._store.mirror.places(number))
        )

    def inbox(self, most: int) -> list[tuple[Envelope, str, Ranking]]:
        """The newest messages there that have a suggestion, each with its folder."""
        store, paths = self._store, self._store.folders.paths()
        found = [
            (paths[folder], message)
            for folder in sorted(self._follower.labels.inboxes)
            for message in store.messages.read(store.mirror.newest_in(folder, most))
            if not message.envelope.is_digest
        ][:most]
        rankings = zip(found, self.suggest([message for _, message in found], 1), strict=True)
        return [(message.envelope, folder, ranking) for (folder, message), ranking in rankings if ranking.suggestions]

    def _number(self, message: Message) -> int:
        return self._store.messages.number_of(message.envelope.fingerprint) or 0

    def _rank(self, message: Message, words: Words, count: int) -> Ranking:
        follower, links, number = self._follower, _links(message), self._number(message)
        with follower.lock:
            answer, score = follower.model.answer(follower.model.case(links, words, number)), follower.model.score
            grounds, topics = Grounds(follower.model, answer.case), follower.labels.topics
            best = [
                (label, chance) for label, chance in zip(answer.labels, answer.chances, strict=True) if label in topics
            ][:count]
            labels = [label for label, _ in best]
            support = list(zip(map(grounds.claims, labels), grounds.merits(labels), strict=True))
        suggestions = []
        for (label, chance), (claims, merits) in zip(best, support, strict=True):
            topic, cosines = (
                topics[label],
                {other: cosine for other, there, cosine in grounds.similar if there == label},
            )
            # One may have been erased since the model last looked.
            known = [other for other in cosines if self._store.mirror.places(other)][:EXAMPLES]
            folder, alike = topic.folder_for(message.envelope.year), list(self._store.messages.read(known))
            examples = tuple(
                Example(one.envelope, topic.folder_for(one.envelope.year), cosines[other])
                for other, one in zip(known, alike, strict=True)
            )
            phrases = phrases_of(message, merits, alike)
            facts = facts_for(claims, folder, shares_words=bool(phrases) and chance >= FAINT)
            if objection := self._years.objection(folder, message.envelope.year):
                facts = [f"But {objection}.", *facts]
            reason = Reason(tuple(facts), examples, phrases)
            suggestions.append(Suggestion(folder, chance, reason, score.is_sure(chance) and not objection))
        return Ranking(suggestions, answer.leave)


def _links(message: Message) -> Links:
    return Links.of(message.envelope, time.time() / DAY)


def has_topics(follower: Follower) -> bool:
    return bool(follower.model.sizes[LEAVE + 1 :].any())


def suggest_for(work: Workspace, messages: Sequence[Message]) -> list[Ranking]:
    with work.store() as store:
        if not has_topics(follower := up_to_date(store, work)):
            log.info(NOTHING_FILED)
        return Suggester(follower, store).suggest(messages)


def offer_sure_folders(work: Workspace, messages: Sequence[int]) -> None:
    """For a bare `move` of mail that no folder has been named for yet."""
    with work.store() as store:
        origins = {
            one: origin
            for one in messages
            if not store.findings.offered(one) and (origin := origin_of(store, one, None))
        }
        if not origins:
            return
        rankings = Suggester(up_to_date(store, work), store).suggest(list(store.messages.read(list(origins))), 1)
        ids = {one.folder.path: one.id for one in store.folders.present()}
        sure = (
            (one, best)
            for one, ranking in zip(origins, rankings, strict=True)
            for best in ranking.suggestions
            if best.sure
        )
        with store.transaction():
            store.findings.offer((one, origins[one], ids[best.folder]) for one, best in sure)
