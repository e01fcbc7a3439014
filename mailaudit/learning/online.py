"""Keeps a model in step with the store's events."""

import logging
import sys
import threading
import zlib
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.records import RolesByMail
from mailaudit.accounts.workspace import Workspace
from mailaudit.embed.growing import GrowingArray, SortedTable
from mailaudit.embed.nearest import ABSENT
from mailaudit.embed.ragged import in_blocks
from mailaudit.learning.build import Loaded, build, build_early, days_of, homes_of, lexicon_of, restored, topics_of
from mailaudit.learning.guide import Guide, answers_given
from mailaudit.learning.lessons import Lesson, lessons_of, unusual_lessons
from mailaudit.learning.records import LastScore
from mailaudit.mail.message import Envelope, Message
from mailaudit.mishaps.suspects import suspect_mail
from mailaudit.model.answers import Described
from mailaudit.model.model import Asked
from mailaudit.model.suggestion import LEAVE
from mailaudit.model.tables import MessageArrays
from mailaudit.model.ties import DAY, NO_KEY, REPLY_WITHIN, TIES, Traits
from mailaudit.store.account import AccountStore
from mailaudit.store.questions import Decision
from mailaudit.sync.records import LastSync

log = logging.getLogger(__name__)

# Time alone changes what some mail teaches, so that is looked at this often.
REVIEW_SECONDS = 6 * 3600
# From so many changes at once, it is quicker to start afresh.
MOST_IN_PLACE = 5000
# A new build fits the space and the ranker again. It is due after this share of changes, within these bounds.
STALE_SHARE, STALE_FROM, STALE_AT_MOST = 0.1, 20, 2000
# So many messages refiled at once are a new order of folders, and say nothing about the old answers.
MOST_CORRECTIONS = 20
_AT_ONCE, _BLOCK_CELLS, _LARGEST_BLOCK = 250, 1 << 16, 500


class TooMuchHasChanged(Exception):
    pass


class OnlineModel:
    """Hold `lock` while using the model. One thread at a time may call the methods that change it."""

    def __init__(self, loaded: Loaded, work: Workspace, store: AccountStore) -> None:
        self._loaded, self.model, self.work, self.lock = loaded, loaded.model, work, threading.Lock()
        facts = loaded.facts
        self.build, self.changes = facts["build"], 0
        self._event, self._suspects, self._reviewed, self._folders = facts["event"], facts["suspects"], facts["at"], 0
        mail = self.model.tables.mail
        self._rows = SortedTable(loaded.numbers, np.arange(len(mail), dtype=np.int32), ABSENT)
        self._numbers, self._days, self._keys = map(GrowingArray, (loaded.numbers, mail.days, mail.keys))
        self._guide: Guide | None = None
        self._guided_at, self._changes_when_guided = ("", 0, 0), 0
        self._name(Labels.read(store, work.account))
        self._followed = dict(map(tuple, facts["labels"])), frozenset(facts["inboxes"])

    @property
    def numbers(self) -> np.ndarray:
        """By row."""
        return self._numbers.array

    @property
    def columns(self) -> list[int]:
        """The label of each of the model's topics."""
        return self._loaded.columns

    @property
    def has_topics(self) -> bool:
        return self.model.has_topics

    @property
    def stale_after(self) -> int:
        return int(np.clip(STALE_SHARE * self._loaded.facts["rows"], STALE_FROM, STALE_AT_MOST))

    def is_outdated(self, store: AccountStore) -> bool:
        """Whether mail that it has learnt may have been forgotten since, or read differently."""
        return store.messages.reading() != self._loaded.facts["reading"]

    def is_behind(self, store: AccountStore) -> bool:
        return store.lessons.cursor() != self._event

    def rows_of(self, numbers: Sequence[int] | np.ndarray) -> np.ndarray:
        """ABSENT for those that it does not have."""
        return self._rows.find(np.asarray(numbers, np.int64))

    def asked(self, store: AccountStore, messages: Sequence[Message]) -> Asked:
        """For messages that it does not have."""
        read, traits = self._loaded.reader.read(messages), _traits_of(store, [message.envelope for message in messages])
        mail = MessageArrays(days_of(traits, self.work.clock()), self._known_keys(traits), read.weights)
        return Asked(mail, read.vectors, np.full(len(messages), ABSENT))

    def asked_in_blocks(self, store: AccountStore, numbers: np.ndarray) -> Iterator[tuple[np.ndarray, Asked]]:
        """For stored messages. A block's arrays grow with its messages times the topics."""
        rows, size = self.rows_of(numbers), min(_LARGEST_BLOCK, 1 + _BLOCK_CELLS // len(self.topics))
        for block in in_blocks(np.flatnonzero(rows != ABSENT), size):
            yield numbers[block], self.model.own(rows[block])
        for block in in_blocks(numbers[rows == ABSENT], size):
            yield block, self.asked(store, list(store.messages.read(block.tolist())))

    def described(self, store: AccountStore, numbers: Sequence[int], advance: Callable[[int], None]) -> Described:
        """For one or more stored messages, each named once."""
        order, parts = [], []
        for block, asked in self.asked_in_blocks(store, np.array(numbers)):
            order += block.tolist()
            parts.append(self.model.described(asked, self.model.ask(asked)))
            advance(len(block))
        return Described.joined(parts)[np.argsort(order)[np.argsort(np.argsort(numbers))]]

    def guide(self, store: AccountStore) -> Guide | None:
        """What the owner has answered to questions, if anything."""
        if (state := (store.questions.version(), self._event, self._folders)) != self._guided_at:
            given, old = answers_given(store, self.labels), self._guide
            # What the model makes of the answered mail changes slowly.
            is_stale = self.changes - self._changes_when_guided > MOST_CORRECTIONS or state[2] != self._guided_at[2]
            if not (numbers := [answer.message for answer in given if answer.kind != Decision.SKIP]):
                self._guide = None
            elif not old or old.given != given or is_stale:
                self._guide = Guide.of(given, self.columns, numbers, self.described(store, numbers, lambda _: None))
                self._changes_when_guided = self.changes
            self._guided_at = state
        return self._guide

    def catch_up(self, store: AccountStore, most: int = MOST_IN_PLACE) -> None:
        now = store.now()
        with store.transaction(write=False):
            event, suspects = store.lessons.cursor(), sorted(message for message, _ in suspect_mail(store, now))
            if self.is_outdated(store) or event < self._event:
                raise TooMuchHasChanged
            touched = {*store.lessons.touched(self._event), *set(self._suspects) ^ set(suspects)}
            folders, labels = _checksum(store, self.work), self.labels
            if folders != self._folders:
                labels = Labels.read(store, self.work.account)
                touched.update(self._relabelled(store, labels))
            if is_due := abs(now - self._reviewed) > REVIEW_SECONDS:
                touched.update(unusual_lessons(store, labels, now), self.numbers[self._rows_in([LEAVE])].tolist())
            lessons = self._news(sorted(touched), lessons_of(store, labels, sorted(touched), now))
            if len(lessons) > most:
                raise TooMuchHasChanged
            if folders != self._folders:
                with self.lock:
                    self._name(labels)
            self.learn(store, lessons)
        if lessons or not self._folders:
            store.records.put(LastScore(self.model.score()))
        self._event, self._suspects, self._folders = event, suspects, folders
        self._reviewed, self._followed = now if is_due else self._reviewed, (labels.of_folder, labels.inboxes)

    def learn(self, store: AccountStore, lessons: dict[int, Lesson]) -> None:
        """In place of what these messages taught before."""
        if not lessons:
            return
        numbers = np.array(list(lessons))
        for block in in_blocks(numbers[self.rows_of(numbers) == ABSENT], _AT_ONCE):
            messages = list(store.messages.read(block.tolist()))
            with self.lock:
                self._add(store, block, messages)
        tables, rows = self.model.tables, self.rows_of(numbers)
        was_filed = np.diff(tables.members[rows][:, LEAVE + 1 :].indptr) > 0
        is_proof = np.array([lesson.is_proof for lesson in lessons.values()])
        is_proof &= ~was_filed | (was_filed.sum() <= MOST_CORRECTIONS)
        is_unfiled = np.array([lesson.is_unfiled for lesson in lessons.values()])
        homes = homes_of(list(lessons.values()), self._loaded.columns)
        for block in in_blocks(np.argsort(tables.mail.days[rows], kind="stable"), _AT_ONCE):
            with self.lock:
                self.model.learn(rows[block], homes[block], is_unfiled[block], is_proof[block])
        self.changes += len(lessons)

    def without(self, store: AccountStore, labels: Collection[int]) -> None:
        """For one job: the mail of these topics counts as unfiled."""
        rows = self._rows_in([at for at, label in enumerate(self._loaded.columns) if label in labels])
        kept = self.model.tables.members[rows]
        lessons = (
            {
                label: float(much)
                for at, much in zip(kept.indices[a:b], kept.data[a:b], strict=True)
                if (label := self._loaded.columns[at]) not in labels
            }
            for a, b in pairwise(kept.indptr)
        )
        self.learn(
            store,
            {
                number: Lesson(rest, False, not rest)
                for number, rest in zip(self.numbers[rows].tolist(), lessons, strict=True)
            },
        )

    def _name(self, labels: Labels) -> None:
        loaded, tables = self._loaded, self.model.tables
        loaded.columns += [label for label in labels.topics if label not in loaded.columns]
        self.labels, self.topics = labels, topics_of(loaded.columns, labels)
        tables.lexicon = lexicon_of(loaded.reader, self.topics)
        self.model.make_room(tables.mail, len(loaded.columns))

    def _relabelled(self, store: AccountStore, labels: Labels) -> list[int]:
        """The messages that may teach something else, now that the folders are these."""
        before, inboxes = self._followed
        changed = {folder for folder, _ in before.items() ^ labels.of_folder.items()} | (inboxes ^ labels.inboxes)
        lost = [before[folder] for folder in changed if folder in before]
        rows = self._rows_in([at for at, label in enumerate(self._loaded.columns) if label in lost])
        if LEAVE in lost or inboxes - labels.inboxes:
            rows = np.append(rows, np.flatnonzero(self.model.unfiled.rows))
        return store.lessons.lying_in(changed) + self.numbers[rows].tolist()

    def _rows_in(self, columns: Sequence[int]) -> np.ndarray:
        members = self.model.tables.members
        return np.unique(
            np.searchsorted(members.indptr, np.flatnonzero(np.isin(members.indices, columns)), "right") - 1
        )

    def _news(self, numbers: list[int], lessons: dict[int, Lesson]) -> dict[int, Lesson]:
        """The lessons of those that have taught something else so far."""
        members, columns, news = self.model.tables.members, self._loaded.columns, {}
        for number, row in zip(numbers, self.rows_of(numbers).tolist(), strict=True):
            lesson, cells = lessons.get(number, Lesson()), slice(members.indptr[row], members.indptr[row + 1])
            taught = {columns[at]: much for at, much in zip(members.indices[cells], members.data[cells], strict=True)}
            if (
                bool(lesson)
                if row == ABSENT
                else (taught, self.model.unfiled.rows[row]) != (lesson.labels, lesson.is_unfiled)
            ):
                news[number] = lesson
        return news

    def _add(self, store: AccountStore, numbers: np.ndarray, messages: list[Message]) -> None:
        loaded, traits = self._loaded, _traits_of(store, [message.envelope for message in messages])
        loaded.search.add(loaded.reader.add(messages))
        days = self._days.extended(days_of(traits, self.work.clock()))
        keys = self._keys.extended(loaded.ties.adopt(traits, self._known_keys(traits)))
        self.model.make_room(MessageArrays(days, keys, loaded.reader.weights), len(loaded.columns))
        self._rows.add(numbers, len(self.numbers) + np.arange(len(numbers)))
        self._numbers.extended(numbers)

    def _known_keys(self, traits: Traits) -> np.ndarray:
        """Without thread headers, a reply follows the nearest message on its subject."""
        tables, keys, days, thread = (
            self.model.tables,
            self._loaded.ties.find(traits),
            days_of(traits, self.work.clock()),
            TIES.index("thread"),
        )
        loose = np.flatnonzero(traits.rows["is_reply"] & (traits.rows["ancestors"] == 0) & (keys[:, thread] == NO_KEY))
        tied = tables.tied("subject", keys[loose], days[loose])
        apart = np.where(tied == ABSENT, np.inf, np.abs(tables.mail.days[tied] - days[loose, None]))
        is_near, nearest = apart.min(axis=1) < REPLY_WITHIN / DAY, tied[np.arange(len(loose)), apart.argmin(axis=1)]
        keys[loose[is_near], thread] = tables.mail.keys[nearest[is_near], thread]
        return keys


def up_to_date(store: AccountStore, work: Workspace, *, or_unfiled: bool = False) -> OnlineModel | None:
    """For a command; the daemon keeps its own. None if no mail is filed in a topic, unless unfiled mail will do."""
    if not store.records.get(LastSync).at:
        early = build_early(store, work)
        return OnlineModel(early, work, store) if early else None
    online = None
    with suppress(TooMuchHasChanged):
        if loaded := restored(store, work):
            (behind := OnlineModel(loaded, work, store)).catch_up(store, behind.stale_after)
            online = behind
    if not online and (loaded := build(store, work, or_unfiled=or_unfiled)):
        log.debug("Built the model from %d messages.", len(loaded.numbers))
        (online := OnlineModel(loaded, work, store)).catch_up(store, sys.maxsize)
    return online if online and (online.has_topics or or_unfiled) else None


def _traits_of(store: AccountStore, envelopes: list[Envelope]) -> Traits:
    """One that names only its parent gets that one's ancestors, so that a thread holds through the owner's replies."""

    def with_ancestors(envelope: Envelope) -> Envelope:
        parents = store.messages.with_message_id(envelope.references[0]) if len(envelope.references) == 1 else []
        earlier = (id_ for parent in store.messages.envelopes(parents[:1]) for id_ in parent.references)
        return replace(envelope, references=(*earlier, *envelope.references)) if parents else envelope

    return Traits.of(map(with_ancestors, envelopes))


def _checksum(store: AccountStore, work: Workspace) -> int:
    """Of what decides the labels."""
    by_mail = store.records.get(RolesByMail).roles
    return zlib.crc32(ascii((store.folders.outline(), by_mail, work.account.roles)).encode())
