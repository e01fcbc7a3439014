"""Keeps an account's model loaded and up to date. Only builds are left to another process."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import StillLearning, describe_error
from mailaudit.learning.build import build, build_early, last_built, restored
from mailaudit.learning.online import OnlineModel, TooMuchHasChanged
from mailaudit.learning.suggest import NOTHING_FILED, Suggester
from mailaudit.mail.message import Message
from mailaudit.model.suggestion import Ranking
from mailaudit.plans.announced import await_announced
from mailaudit.store.account import AccountStore
from mailaudit.sync.records import LastSync
from mailaudit.workers import Worker, give_back_memory, stopped

log = logging.getLogger(__name__)

# How long a question waits for the model's first load, or for a move that the add-on has just made.
WAIT_SECONDS = 4
STILL_READING = "mailaudit is still reading and learning your mail. Try again in a little while."
# During the first sync, an early model is made from so many messages on, and again whenever they have grown so much.
# By the time its process has started, the sync has then been round most folders.
EARLY_FROM, EARLY_GROWTH = 2000, 3


class ModelHost:
    def __init__(self, work: Workspace) -> None:
        self._work = work
        self._online: OnlineModel | None = None
        self._early: OnlineModel | None = None
        self._early_due = EARLY_FROM
        self._following = threading.Lock()
        self._stale, self._loaded, self._calm = threading.Event(), threading.Event(), threading.Event()
        self._calm.set()
        self._announced: list[float] = []
        self._obstacle = STILL_READING
        self._is_retired = False
        self._stale.set()
        self._threads: list[threading.Thread] = []
        self._starting = threading.Lock()
        self._start(self._keep_fresh)

    @property
    def ready(self) -> bool:
        return (online := self._online) is not None and online.has_topics

    @property
    def answers(self) -> bool:
        return (online := self._early or self._online) is not None and online.has_topics

    def refresh(self) -> None:
        self._stale.set()

    def retire(self) -> None:
        """Its settings are no longer in force."""
        self._is_retired, self._online, self._early = True, None, None
        self.refresh()

    def has_finished(self, seconds: float = 0) -> bool:
        """Once it is retired. A thread that made a Worker while Python ends would leave its semaphores behind."""
        deadline = time.monotonic() + seconds
        for thread in (threads := self._threads):
            thread.join(max(0, deadline - time.monotonic()))
        return not any(thread.is_alive() for thread in threads)

    def drop_if_outdated(self, store: AccountStore) -> None:
        """A model that knows forgotten mail gives no more answers, not even until the next is built."""
        if (online := self._early or self._online) and online.is_outdated(store):
            self._online, self._early, self._early_due, self._obstacle = None, None, EARLY_FROM, STILL_READING
            self._loaded.clear()
            self.refresh()

    def mail_came(self) -> None:
        """In the middle of a sync."""
        if not self._online:
            self.refresh()

    def catch_up(self) -> None:
        if self._is_retired:
            return
        with self._following, self._work.store() as store:
            self.drop_if_outdated(store)
            if not store.records.get(LastSync).at:
                self._learn_early(store)
                return
            store.commit_lazily()
            online = self._online
            if not online or last_built(store) not in (None, online.build):
                online = self._restored(store) or online
            try:
                if online:
                    online.catch_up(store)
            except TooMuchHasChanged:
                online = None
            self._online, self._early = online or self._built(store), None
            self._obstacle = NOTHING_FILED
            self._loaded.set()

    def expect_moves(self, since: float) -> None:
        """The next question waits for those that the add-on has announced since then."""
        self._announced.append(since)
        self._calm.clear()
        self._start(partial(self._await_moves, since))

    def settle(self) -> None:
        self._calm.wait(WAIT_SECONDS)

    def suggest(self, messages: Sequence[Message], count: int) -> list[Ranking]:
        with self._suggester() as suggester:
            return suggester.suggest(messages, count)

    def rank(self, messages: Sequence[Message]) -> list[Ranking]:
        """By a model that has learnt all that is in the store, however long that takes."""
        self.catch_up()
        with self._work.store() as store:
            self.drop_if_outdated(store)
            online = self._online
            return (
                Suggester(online, store).suggest(messages, 1)
                if online and online.has_topics
                else [Ranking()] * len(messages)
            )

    def _start(self, run: Callable[[], None]) -> None:
        with self._starting:
            (started := threading.Thread(target=run, daemon=True)).start()
            self._threads = [*(thread for thread in self._threads if thread.is_alive()), started]

    @contextmanager
    def _suggester(self) -> Iterator[Suggester]:
        with self._work.store() as store:
            self.drop_if_outdated(store)
        # The first sync may be a command's, of which the daemon hears nothing.
        if not self._online and self._obstacle == STILL_READING:
            self.refresh()
        self._loaded.wait(WAIT_SECONDS)
        self.settle()
        with self._work.store() as store:
            # A command may have moved or kept something. A long catching-up is not waited for.
            if (behind := self._online) and behind.is_behind(store) and self._following.acquire(timeout=0.5):
                try:
                    with suppress(TooMuchHasChanged):
                        behind.catch_up(store)
                finally:
                    self._following.release()
                    self.refresh()
            self.drop_if_outdated(store)
            online = self._early or self._online
            if not (online and online.has_topics):
                raise StillLearning(self._obstacle)
            yield Suggester(online, store)

    def _learn_early(self, store: AccountStore) -> None:
        # The last number is never below the count, and costs nothing.
        if store.messages.last_number() < self._early_due:
            return
        if (stored := store.mirror.message_count()) >= self._early_due:
            # Here it would vie with the sync for the interpreter.
            with closing(Worker()) as worker:
                worker.call(_build, self._work, True)
            self._early, self._early_due = self._restored(store, early=True), EARLY_GROWTH * stored
            self._loaded.set()

    def _restored(self, store: AccountStore, *, early: bool = False) -> OnlineModel | None:
        loaded = restored(store, self._work, early=early)
        return OnlineModel(loaded, self._work, store) if loaded else None

    def _built(self, store: AccountStore) -> OnlineModel | None:
        """None if no mail is filed. An audit, or mail that is forgotten, may outdate a build before it is loaded."""
        labels = Labels.read(store, self._work.account)
        while not self._is_retired and any(map(store.mirror.holds_any, labels.topic_folders)):
            with closing(Worker()) as worker:
                if not worker.call(_build, self._work, False):
                    break
            with suppress(TooMuchHasChanged):
                if online := self._restored(store):
                    online.catch_up(store)
                    return online
        return None

    def _await_moves(self, since: float) -> None:
        try:
            with self._reporting():
                await_announced(self._work, since)
                self.catch_up()
        finally:
            self._announced.remove(since)
            if not self._announced:
                self._calm.set()

    def _keep_fresh(self) -> None:
        last = None
        while not self._is_retired:
            self._stale.wait()
            self._stale.clear()
            with self._reporting():
                self.catch_up()
                if (loaded := self._online and self._online.build) != last:
                    last = loaded
                    give_back_memory()
                # The old model answers, and goes on learning, until the new one is there.
                if (online := self._online) and online.changes > online.stale_after:
                    online.changes = 0
                    with closing(Worker(niceness=10)) as worker:
                        worker.call(_build, self._work, False)
                    self.refresh()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # whatever it is, the daemon goes on and says so
            self._obstacle = describe_error(error)
            if not (stopped.is_set() or self._is_retired):
                log.warning("%s: the suggestions are not up to date. %s", self._work.name, self._obstacle)


def _build(work: Workspace, early: bool) -> bool:
    with work.store() as store:
        return bool(build_early(store, work) if early else build(store, work))
