"""Everything stored for one account."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from mailaudit.config import AccountSource
from mailaudit.progress import Progress, no_progress
from mailaudit.store.answers import Answers
from mailaudit.store.database import CACHES, Database, open_database
from mailaudit.store.events import Events
from mailaudit.store.findings import StoredFindings
from mailaudit.store.folders import Folders
from mailaudit.store.lessons import Lessons
from mailaudit.store.messages import Messages
from mailaudit.store.mirror import Mirror
from mailaudit.store.mishaps import Mishaps
from mailaudit.store.plans import Plans
from mailaudit.store.questions import Questions
from mailaudit.store.record import Records
from mailaudit.store.records import UnfinishedUpgrade
from mailaudit.store.register import Register
from mailaudit.store.rules import Rules
from mailaudit.store.search import MessageSearch
from mailaudit.store.texts import delete_mail
from mailaudit.store.traces import Traces
from mailaudit.store.transfers import Transfers
from mailaudit.store.trashed import Trashed

log = logging.getLogger(__name__)

# How long forgetting waits for an audit to let go of the caches.
LEARNER_SECONDS = 20

Clock = Callable[[], float]


def system_clock() -> float:
    """`time.time` as it is at each call. A default of `time.time` itself could not be patched."""
    return time.time()


class AccountStore:
    def __init__(
        self, database: Database, name: str, source: AccountSource | None = None, clock: Clock = system_clock
    ) -> None:
        self.name, self.now = name, clock
        self.id = Register(database).number(name, source)
        self.transaction, self.commit_lazily = database.transaction, database.commit_lazily
        self.messages = Messages(database, self.id)
        self.mirror = Mirror(database, self.id)
        self.trashed = Trashed(database, self.id)
        self.folders = Folders(database, self.id)
        self.answers = Answers(database, self.id, self.folders)
        self.findings = StoredFindings(database, self.id)
        self.mishaps = Mishaps(database, self.id)
        self.events = Events(database, self.id)
        self.transfers = Transfers(database, self.id, self.events)
        self.lessons = Lessons(database, self.id)
        self.plans = Plans(database, self.id)
        self.questions = Questions(database, self.id)
        self.rules = Rules(database, self.id)
        self.search = MessageSearch(database, self.id)
        self.records = Records(database, self.id)
        self.database = database
        self.caches = database.directory / CACHES / str(self.id)
        self.traces = Traces(database, self.id, self.caches, self.live_lock)

    @cached_property
    def _lock(self) -> FileLock:
        return FileLock(self.database.directory / f"account-{self.id}.lock", is_singleton=True)

    def live_lock(self) -> FileLock:
        """For the caches that must not wait for an audit: the model's, and the headers'."""
        return FileLock(self.database.directory / f"live-{self.id}.lock", is_singleton=True)

    @cached_property
    def _learning_lock(self) -> FileLock:
        return FileLock(self.database.directory / f"learning-{self.id}.lock", is_singleton=True)

    def locked(self) -> AbstractContextManager[None]:
        """One job at a time changes an account's mirror. It may be taken again while held."""
        return _holding(self._lock)

    def learning(self) -> AbstractContextManager[None]:
        """One job at a time changes an account's caches. Take it before `locked`, never after."""
        return _holding(self._learning_lock)

    def remove_copies(self) -> str:
        """The caches and backups. Returns why it could not, if so."""
        try:
            with self._learning_lock.acquire(timeout=LEARNER_SECONDS):
                self.traces.remove_copies()
        except Timeout:
            return "An audit is still reading mail that is to be forgotten. Sync again when it is done."
        return ""

    def is_locked(self) -> bool:
        """By another thread or process."""
        try:
            with self._lock.acquire(timeout=0):
                return False
        except Timeout:
            return True

    def has_queued_upgrade(self) -> bool:
        """Whether an upgrade has left work that needs the mailbox."""
        query = (
            "SELECT 1 FROM records WHERE account = ?1 AND name = ?2 "
            "UNION ALL SELECT 1 FROM rereads WHERE account = ?1 "
            "UNION ALL SELECT 1 FROM header_rereads WHERE account = ?1 LIMIT 1"
        )
        return bool(self.database.value(query, self.id, UnfinishedUpgrade.stored_as))

    def erase(self) -> None:
        with self.learning(), self.locked():
            self.traces.remove_copies()
            with self.transaction():
                Register(self.database).remove_from_records(self.id)
                delete_mail(self.database, "account = ?", self.id)
                self.database.execute("DELETE FROM accounts WHERE id = ?", (self.id,))
        # No other account ever gets this number. Windows refuses a file that another process has open.
        for lock in (self._lock, self._learning_lock, self.live_lock()):
            with suppress(FileNotFoundError, PermissionError):
                Path(lock.lock_file).unlink()
        self.traces.overwrite()


@contextmanager
def _holding(lock: FileLock) -> Iterator[None]:
    try:
        lock.acquire(timeout=1)
    except Timeout:
        log.info("Waiting for another mailaudit that is working on this account.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def overwrite(database: Database) -> None:
    """What is left of accounts whose rows are gone."""
    Traces(
        database, 0, database.directory / CACHES / "0", lambda: FileLock(database.directory / "live-0.lock")
    ).overwrite()


@contextmanager
def open_account(
    state: Path,
    name: str,
    progress: Progress = no_progress,
    source: AccountSource | None = None,
    clock: Clock = system_clock,
) -> Iterator[AccountStore]:
    with open_database(state, progress) as database:
        yield AccountStore(database, name, source, clock)
