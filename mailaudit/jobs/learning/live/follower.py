"""Keeps a live model in step with the store's events, and across restarts."""

import logging
import threading
import time
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass

import numpy as np

from mailaudit.domain import EmbedderName
from mailaudit.jobs.labels import Labels
from mailaudit.jobs.learning.live.build import build, name_topics, words_of
from mailaudit.jobs.learning.live.lessons import Lesson, in_blocks, lessons_of
from mailaudit.jobs.mishaps.held import held
from mailaudit.jobs.workspace import Workspace
from mailaudit.model.live import scorer
from mailaudit.model.live.ledger import LEAVE
from mailaudit.model.live.model import VERSION, LiveModel
from mailaudit.model.live.sketch import DAY, Links
from mailaudit.store.account import AccountStore
from mailaudit.store.cache import Cache

log = logging.getLogger(__name__)

# Time alone changes what some mail teaches, so all of it is looked at this often.
REVIEW_SECONDS = 6 * 3600
# From so many changes at once, it is quicker to start afresh.
MOST_IN_PLACE = 5000
# So many messages refiled at once are a new order of folders, and say nothing about the old answers.
MOST_CORRECTIONS = 20
# An early model is of so many messages, which take a second or two.
EARLY_MESSAGES = 1500


class TooMuchHasChanged(Exception):
    pass


@dataclass
class Position:
    """How far the model has followed the store."""

    event: int
    reviewed: float
    folders: int  # a checksum of what decides the labels
    held: list[int]  # the messages that teach nothing where they lie
    reading: int

    @classmethod
    def of(cls, store: AccountStore, work: Workspace, now: float, reviewed: float) -> "Position":
        waiting = sorted(message for message, _ in held(store, now))
        return cls(store.lessons.cursor(), reviewed, _checksum(store, work), waiting, store.messages.reading())


class Follower:
    """Hold `lock` while using `model` and `labels`. One thread at a time may call the methods."""

    def __init__(self, work: Workspace, model: LiveModel, labels: Labels, position: Position) -> None:
        self.work, self.model, self.labels, self._position = work, model, labels, position
        self.lock = threading.Lock()
        self.unsaved = False

    def __reduce__(self) -> tuple[type["Follower"], tuple[object, ...]]:
        """Another process gets a lock of its own."""
        return Follower, (self.work, self.model, self.labels, self._position)

    @classmethod
    def built(cls, store: AccountStore, work: Workspace) -> "Follower":
        if store.notes.get("roles by mail") is None:
            from mailaudit.jobs.learning.load import load_placements

            load_placements(store, work.account)
        now = time.time()
        with store.transaction(write=False):
            position, labels = (
                Position.of(store, work, now, reviewed=now),
                Labels.read(store, work.account),
            )
            model = build(store, work, labels, lessons_of(store, labels, None, now), now)
        log.debug("Built the live model from %d messages.", len(model.ledger.rows))
        follower = cls(work, model, labels, position)
        follower.save(store)
        return follower

    @classmethod
    def early(cls, store: AccountStore, work: Workspace) -> "Follower":
        """Of the newest mail that an unfinished first sync has stored. It is neither to be saved nor caught up.

        A record on part of the mail promises nothing about the rest, so it has none, and calls nothing sure.
        """
        now = time.time()
        with store.transaction(write=False):
            position, labels = Position.of(store, work, now, reviewed=now), Labels.read(store, work.account)
            lessons = lessons_of(store, labels, store.lessons.newest(EARLY_MESSAGES), now)
            return cls(work, build(store, work, labels, lessons, now, scored=False), labels, position)

    @classmethod
    def restored(cls, store: AccountStore, work: Workspace) -> "Follower | None":
        with store.live_lock():
            cached = Cache(store.caches / "live").load()
            if not cached or cached.facts["made by"] != _maker(work) or not store.messages.fits(cached.facts["seal"]):
                return None
            if cached.facts["position"]["reading"] != store.messages.reading():
                return None
            model = LiveModel({name: cached.array(name) for name in cached.files})
        follower = cls(work, model, Labels.read(store, work.account), Position(**cached.facts["position"]))
        name_topics(model, follower.labels)
        return follower

    def save(self, store: AccountStore) -> None:
        with self.lock:
            arrays, self.unsaved = self.model.arrays(), False
        facts = {"made by": _maker(self.work), "position": asdict(self._position), "seal": store.messages.seal()}
        with store.live_lock():
            # Whoever forgets mail first outdates the model, and then takes this lock to remove the cache.
            if self.is_outdated(store):
                return
            Cache(store.caches / "live").save(facts, arrays)
        self._publish_score(store)

    def is_outdated(self, store: AccountStore) -> bool:
        """Whether mail that it has learnt may have been forgotten since, or read differently."""
        return store.messages.reading() != self._position.reading

    def is_behind(self, store: AccountStore) -> bool:
        return store.lessons.cursor() != self._position.event

    def catch_up(self, store: AccountStore) -> None:
        now, before = time.time(), self._position
        with store.transaction(write=False):
            position = Position.of(store, self.work, now, before.reviewed)
            if position.reading != before.reading:
                raise TooMuchHasChanged
            review = position.event < before.event or abs(now - before.reviewed) > REVIEW_SECONDS
            touched = {*store.lessons.touched(before.event), *set(before.held) ^ set(position.held)}
            if position.folders != before.folders:
                labels = Labels.read(store, self.work.account)
                made = _folders_made(self.labels, labels)
                review |= not made
                touched.update(store.lessons.lying_in(made))
                self._relabel(labels)
            if review:
                messages, position.reviewed = np.union1d(store.lessons.messages(), self.model.ledger.messages()), now
            else:
                messages = np.array(sorted(touched))
            changed = self._take(store, messages.astype(int).tolist(), now)
        self._position = position
        self.unsaved |= changed or position != before
        if changed:
            self._publish_score(store)

    def _relabel(self, labels: Labels) -> None:
        with self.lock:
            for old in self.model.sizes.nonzero()[0].tolist():
                if old not in (LEAVE, *labels.topics) and (new := labels.of_folder.get(old)):
                    self.model.merge(old, new)
            self.labels = labels
            name_topics(self.model, labels)

    def _take(self, store: AccountStore, messages: Sequence[int], now: float) -> bool:
        model = self.model
        stale: dict[int, dict[int, float]] = {}
        new: dict[int, Lesson] = {}
        for block in in_blocks(messages):
            lessons = lessons_of(store, self.labels, block, now)
            with self.lock:
                learnt = model.ledger.labels_of(block)
            new |= {message: one for message, one in lessons.items() if one.labels != learnt.get(message)}
            stale |= {message: was for message, was in learnt.items() if message in new or message not in lessons}
            if sum(bool(one.labels) for one in new.values()) > MOST_IN_PLACE or len(new) > 4 * MOST_IN_PLACE:
                raise TooMuchHasChanged
        refiled = {message for message, was in stale.items() if was.keys() - {LEAVE}}
        with self.lock:
            said = model.unlearn(list(stale)) if stale else {}
        if len(refiled) > MOST_CORRECTIONS:
            said = {}
        self._learn(store, new, {message: said.get(message) for message in refiled}, now)
        return bool(stale or new)

    def _learn(
        self, store: AccountStore, new: dict[int, Lesson], said: dict[int, tuple[int, float] | None], now: float
    ) -> None:
        """said: for those that were filed before. The others are all asked about before any is learnt."""
        model, order = self.model, sorted(new, key=lambda message: (new[message].sent, message))
        links = {
            message: Links.of(one, now / DAY)
            for message, one in zip(order, store.messages.envelopes(order), strict=True)
        }
        teaching = [message for message in order if new[message].labels]
        words = dict(zip(teaching, words_of(store.messages.read(teaching), self.work), strict=True))
        for message in teaching:
            if message not in said and new[message].is_proof:
                with self.lock:
                    said[message] = model.answer(model.case(links[message], words[message])).said
        for message in order:
            with self.lock:
                if message in words:
                    model.learn(message, new[message].labels, links[message], words[message], said.get(message))
                else:
                    model.note(message, {}, links[message])

    def _publish_score(self, store: AccountStore) -> None:
        with self.lock:
            score = self.model.score
        store.notes.put("running score", asdict(score))


def up_to_date(store: AccountStore, work: Workspace) -> Follower:
    """For a command. The daemon keeps its own."""
    if not store.notes.get("last sync"):
        return Follower.early(store, work)
    if not (follower := Follower.restored(store, work)):
        return Follower.built(store, work)
    try:
        follower.catch_up(store)
    except TooMuchHasChanged:
        return Follower.built(store, work)
    if follower.unsaved:
        follower.save(store)
    return follower


def _folders_made(before: Labels, after: Labels) -> set[int]:
    """Empty unless that is all that has changed: then no other mail teaches anything else than it did."""
    made = after.of_folder.keys() - before.of_folder.keys()
    is_all = before.of_folder.items() <= after.of_folder.items() and before.inboxes == after.inboxes
    return made if is_all and min(made, default=0) > max(before.of_folder, default=0) else set()


def _checksum(store: AccountStore, work: Workspace) -> int:
    return zlib.crc32(ascii((store.folders.outline(), store.notes.get("roles by mail"), work.account.roles)).encode())


def _maker(work: Workspace) -> str:
    """The running score is about one scorer's confidences."""
    meanings = work.embedding.model if work.embedding.embedder == EmbedderName.MULTILINGUAL else ""
    return f"{VERSION} {zlib.crc32(scorer.FILE.read_bytes())} {meanings}"
