"""The next questions about a folder, and how much of it the answers settle. Nothing moves."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.config import caseless
from mailaudit.filing.sort import folder_to_sort
from mailaudit.learning.guide import Guide, answers_given
from mailaudit.mail.message import Envelope, Message
from mailaudit.mail.subjects import bare_subject
from mailaudit.model import questions as choice
from mailaudit.model.suggestion import LEAVE, SETTLED_FROM
from mailaudit.proposer.proposer import name_groups
from mailaudit.proposer.tree import Tree
from mailaudit.questions.rows import Inquiry, Question, QuestionAnswer, SenderCount
from mailaudit.questions.survey import HeapSurvey, make_survey, stored_survey
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder
from mailaudit.store.questions import Decision
from mailaudit.views.message import START_CHARS

LOOKED_AHEAD = 10
SENDERS, OTHERS, SUGGESTIONS = 3, 4, 3
# A folder is suggested from this score, on average over the group.
SUGGESTED_FROM = 0.02
# A name must fit so many of the group, and set them apart from so many other messages.
NAMED_BY, NAMED_AGAINST = 40, 200

Surveyor = Callable[[Workspace, StoredFolder], HeapSurvey | None]


def next_questions(work: Workspace, path: str | None, count: int) -> list[Question]:
    """path: by default the inbox. Each is about other mail than those before it."""
    with work.store() as store:
        heap = _Heap.of(store, work, folder_to_sort(store, work, path), make_survey)
        return heap.ask(list(islice(heap.places(), count))) if heap else []


def inquiry(work: Workspace, path: str | None, surveyor: Surveyor = make_survey) -> Inquiry:
    with work.store() as store:
        folder = folder_to_sort(store, work, path)
        if not (heap := _Heap.of(store, work, folder, surveyor)):
            return Inquiry(folder.folder.path, store.mirror.size_of(folder.id), 0, 0, None, [], account=work.name)
        places = list(islice(heap.places(), LOOKED_AHEAD))
        (settled, more), question = heap.progress(places), next(iter(heap.ask(places[:1])), None)
        return Inquiry(folder.folder.path, heap.size, settled, more, question, heap.answers(), account=work.name)


class _Heap:
    """A place is that of a message among those of the sample that are still in the folder, and may move."""

    def __init__(
        self, store: AccountStore, work: Workspace, folder: StoredFolder, numbers: list[int], survey: HeapSurvey
    ) -> None:
        self._store, self._folder, self._survey, self.size = store, folder, survey, len(numbers)
        self._labels, surveyed = Labels.read(store, work.account), survey.numbers.tolist()
        # One may have been given since the survey was chosen.
        given = [answer for answer in answers_given(store, self._labels) if answer.message in survey.numbers]
        self._guide, is_there = Guide.of(given, survey.columns, surveyed, survey.mail), np.isin(survey.numbers, numbers)
        is_there &= survey.is_sampled
        self._book = RuleBook(store)
        stays = survey.stays | np.isin(survey.numbers, self._ruled(survey.numbers[is_there].tolist()))
        self._scale, self._staying = self.size / max(1, is_there.sum()), (is_there & stays).sum()
        self._numbers, self._mail = survey.numbers[is_there & ~stays], survey.mail[is_there & ~stays]

    @classmethod
    def of(cls, store: AccountStore, work: Workspace, folder: StoredFolder, surveyor: Surveyor) -> "_Heap | None":
        numbers = store.mirror.newest_in(folder.id, -1)
        survey = stored_survey(store, work, folder, numbers) or surveyor(work, folder)
        return cls(store, work, folder, numbers, survey) if survey else None

    def places(self) -> Iterator[int]:
        skipped = self._survey.mail[np.isin(self._survey.numbers, self._answered_with(Decision.SKIP))]
        is_open = ~np.isin(self._numbers, self._answered_with(*Decision))
        return choice.questions(self._guide.answered, self._mail, skipped, is_open)

    def progress(self, places: list[int]) -> tuple[int, int]:
        """How many are settled, and how many more would be by answers about these places."""
        answered = self._guide.answered
        is_settled = answered.corrected(self._mail).confidence >= SETTLED_FROM
        is_settled |= np.isin(self._numbers, self._answered_with(Decision.FOLDER, Decision.LEAVE))
        reached = {other for place in places for other in (place, *choice.group_of(answered, self._mail, place))}
        more = len(reached) - is_settled[list(reached)].sum()
        return round(self._scale * (is_settled.sum() + self._staying)), round(self._scale * more)

    def answers(self) -> list[QuestionAnswer]:
        own = [answer for answer in reversed(self._guide.given) if answer.heap == self._folder.id]
        return [
            QuestionAnswer(envelope, answer.kind, answer.path, answer.is_a_move)
            for answer, envelope in zip(own, self._store.messages.envelopes(a.message for a in own), strict=True)
        ]

    def ask(self, places: list[int]) -> list[Question]:
        self._store.questions.ask(self._numbers[places].tolist(), self._folder.id, self._store.now())
        answered, found, counted = self._guide.answered, [], set(places)
        for place in places:
            group = [other for other in choice.group_of(answered, self._mail, place).tolist() if other not in counted]
            counted.update(group)
            found.append(self._question(place, np.array(group, int)))
            answered = choice.supposing(answered, self._mail[np.array([place])])
        return found

    def _ruled(self, numbers: list[int]) -> list[int]:
        """A rule has answered for these."""
        mail = zip(numbers, self._store.messages.envelopes(numbers), strict=True) if self._book.rules else ()
        return [number for number, envelope in mail if (rule := self._book.rule_for(envelope)) and not rule.problem]

    def _answered_with(self, *kinds: Decision) -> list[int]:
        return [answer.message for answer in self._guide.given if answer.kind in kinds]

    def _question(self, place: int, others: np.ndarray) -> Question:
        group, messages = np.append(place, others), self._store.messages
        envelopes = messages.envelopes(self._numbers[group].tolist())
        read = list(messages.read(self._numbers[group[:: -(-len(group) // NAMED_BY)]].tolist()))
        senders = Counter(envelope.sender_name or envelope.sender for envelope in envelopes)
        dates = [envelope.sent for envelope in envelopes if envelope.sent]
        # Only the others were drawn from a larger heap.
        stands_for = 1 + round(self._scale * len(others))
        counts = [SenderCount(name, round(count * stands_for / len(group))) for name, count in senders.most_common()]
        return Question(
            envelopes[0],
            self._folder.folder.path,
            stands_for,
            read[0].text.strip()[:START_CHARS],
            [count for count in counts if count.name][:SENDERS],
            min(dates, default=None),
            max(dates, default=None),
            _varied(envelopes[1:]),
            self._suggestions(self._guide.answered.corrected(self._mail[group]).scores.mean(axis=0), envelopes[0]),
            self._new_folder(read, np.delete(self._numbers, group)[:NAMED_AGAINST].tolist()),
            account=self._store.name,
        )

    def _suggestions(self, scores: np.ndarray, envelope: Envelope) -> list[str]:
        topics = (self._labels.topics.get(label) for label in self._survey.columns)
        paths = {at: topic.folder_for(envelope.year) for at, topic in enumerate(topics) if topic} | self._guide.paths
        likely = [at for at in np.argsort(-scores).tolist() if scores[at] >= SUGGESTED_FROM and at != LEAVE]
        unwanted = {None, self._folder.folder.path, *self._book.closed_paths}
        return [paths[at] for at in likely if paths.get(at) not in unwanted][:SUGGESTIONS]

    def _new_folder(self, group: list[Message], others: list[int]) -> str | None:
        taken = {caseless(stored.folder.path) for stored in self._store.folders.present()}
        known = [
            *(topic.name for topic in self._labels.topics.values() if topic.name not in self._book.closed_paths),
            *self._guide.paths.values(),
        ]
        tree = Tree(known, lambda path: caseless(path) not in taken)
        return next((path for path, _, _ in name_groups([group], list(self._store.messages.read(others)), tree)), None)


def _varied(envelopes: list[Envelope]) -> list[Envelope]:
    """From all through the group, of different subjects if it has them."""
    distinct = list({bare_subject(envelope.subject): envelope for envelope in envelopes}.values())
    mail = distinct if len(distinct) >= OTHERS else envelopes
    return [mail[at] for at in np.unique(np.linspace(0, len(mail) - 1, min(OTHERS, len(mail))).astype(int))]
