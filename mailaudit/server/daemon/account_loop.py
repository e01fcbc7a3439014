"""Keeps one account synced, audited and reported on."""

import logging
import math
import multiprocessing
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, date, datetime

from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.interval import IntervalTrigger

from mailaudit.accounts.problems import note_failure, note_success
from mailaudit.accounts.records import Activity
from mailaudit.accounts.workspace import Workspace
from mailaudit.admin.records import DaemonTimes
from mailaudit.admin.status import next_audit
from mailaudit.audit.run import audit
from mailaudit.config import Config
from mailaudit.digest.deliver import send_digest
from mailaudit.digest.replies.run import act_on_replies, has_mail_in
from mailaudit.digest.schedule import night_of, nightly
from mailaudit.errors import FolderError, MailauditError, SignInError, UsageError, describe_error
from mailaudit.filing.auto import Ask, file_new_mail
from mailaudit.filing.backlog import look_for_a_backlog
from mailaudit.findings.finding import by_thread
from mailaudit.mail.message import Message
from mailaudit.model.suggestion import Ranking
from mailaudit.progress import Advance
from mailaudit.server.bridge.progress import ProgressCount
from mailaudit.server.daemon.timetable import ScheduledJob
from mailaudit.sources.auth.secrets import NoKeyringYet
from mailaudit.sources.imap.watch import LASTING_SECONDS, mailbox_events
from mailaudit.sources.local.watch import disk_changes
from mailaudit.sources.outline import outline
from mailaudit.store.survey import survey
from mailaudit.sync.run import sync
from mailaudit.workers import Worker

log = logging.getLogger(__name__)

# Seconds before the first retry, which double up to the limit. Providers lock accounts after many wrong passwords.
RETRY, RETRY_SLOWLY = (2, 900), (300, 3600)
SYNC_AT_MOST_EVERY = 2
# A message is marked as read when it is opened, and should not vanish under the owner's eyes.
READING_SECONDS = 120
# For a reply whose copy has not reached Sent yet, where no IDLE would tell of it.
REPLY_AGAIN_SECONDS = 20
# While the night's work fails, trouble is reported in its place as soon as it has lasted long enough.
NIGHT_AGAIN_SECONDS = 60


class Stopping(BaseException):
    pass


class AccountLoop:
    """Its sync and its audit are jobs of their own, so neither waits for the other."""

    def __init__(self, work: Workspace, config: Config, scheduler: BackgroundScheduler) -> None:
        self.work, self.config = work, config
        self.follow_settings: Callable[[], None] = lambda: None
        self.during_sync: Callable[[], None] = lambda: None
        self.after_sync: Callable[[], None] = lambda: None
        self.ask: Ask = lambda messages: [Ranking()] * len(messages)
        self.reading = ProgressCount()
        self.others: Sequence[AccountLoop] = ()
        self._sync_job, self._audit_job, self._night_job = (
            ScheduledJob(scheduler, run) for run in (self.run_sync, self.run_audit, self.run_night)
        )
        self._syncing, self._auditing = threading.Lock(), threading.Lock()
        # That thread is in native code, which must not be running while Python ends.
        self._watching_the_disk = threading.Lock()
        # Set when the daemon ends, and when this account's settings change.
        self._stop = threading.Event()
        self._last_sync, self._is_audit_wanted = -math.inf, False
        self._auditor: int | None = None
        self._audited_night: date | None = None
        self._failures: dict[str, int] = {}
        self._retry_at: dict[str, float] = {}

    def retire(self) -> bool:
        """Breaks off its work, since an audit would hold up the forgetting of mail. Returns whether one is owed."""
        self._stop.set()
        for job in (self._sync_job, self._audit_job, self._night_job):
            job.remove()
        auditor = self._auditor
        for child in multiprocessing.active_children():
            if child.pid == auditor:
                child.kill()
        return bool(auditor) or self._is_audit_wanted

    def has_finished(self, seconds: float = 0) -> bool:
        """Once it is retired."""
        deadline = time.monotonic() + seconds
        for lock in (self._auditing, self._syncing, self._watching_the_disk):
            if not lock.acquire(timeout=max(0, deadline - time.monotonic())):
                return False
            lock.release()
        return True

    def reschedule(self, config: Config) -> None:
        """At the start, for new settings, and when the clock has jumped."""
        self.config, now = config, datetime.now(UTC)
        self._retry_at.pop("digest", None)
        self._sync_job.follow(IntervalTrigger(minutes=config.schedule.sync_minutes, timezone=UTC), now)
        self._night_job.follow(nightly(config.schedule.at), now)

    def sync_soon(self) -> None:
        self._sync_job.run_within(0)

    def sync_now(self) -> None:
        """From any thread. Its failure is the caller's to report."""
        try:
            self._go_on()
            problems = sync(replace(self.work, progress=self._stoppable)).problems
            self._follow_replies()
            self._file()
        except Stopping:
            raise MailauditError("The sync was broken off, for new settings or a stop. Try again.") from None
        if problems:
            path, why = next(iter(problems.items()))
            raise FolderError(f"The folder {path} could not be read: {why}. The rest is up to date.")

    def audit_soon(self) -> None:
        self._is_audit_wanted = True
        self._audit_job.run_within(0)

    def run_sync(self) -> None:
        with suppress(Stopping):
            self._has_synced(pause=SYNC_AT_MOST_EVERY)

    def run_audit(self) -> None:
        with self._auditing, suppress(Stopping):
            self._has_synced()
            self._is_audit_wanted &= self._stop.is_set()
            self._attempt("audit", self._audit)

    def run_night(self) -> None:
        with self._auditing, suppress(Stopping):
            if not self._attempt("digest", self._night):
                self._try_the_night_again()

    def _has_synced(self, pause: float = 0) -> bool:
        """pause: the least since the last sync."""
        if self._stop.wait(max(0, self._last_sync + pause - time.monotonic())):
            return False
        with self._syncing:
            has_synced = self._attempt("sync", self._sync)
        if not has_synced:
            self._sync_job.run_within(self._seconds_to_retry("sync"))
        return has_synced

    def _sync(self) -> None:
        synced = sync(replace(self.work, progress=self._stoppable))
        self._last_sync = time.monotonic()
        if synced.fetched or synced.recognised or synced.removed:
            log.info("%s: synced %d new and %d moved messages.", self.work.name, synced.fetched, synced.recognised)
        self._follow_replies()
        self.after_sync()
        self._file()

    def _follow_replies(self) -> None:
        self._go_on()
        if act_on_replies(self.work, self.config, kept_synced=[other.work.name for other in self.others]):
            self._sync_job.run_within(REPLY_AGAIN_SECONDS)
        for other in self.others:
            if has_mail_in(self.work, other.work):
                other.sync_soon()

    def _file(self) -> None:
        grace = min(READING_SECONDS, 60 * self.config.schedule.sync_minutes)

        def ask(messages: Sequence[Message]) -> Sequence[Ranking]:
            rankings = self.ask(messages)
            self._go_on()
            return rankings

        self._go_on()
        filed = file_new_mail(self.work, ask, grace)
        if filed.again:
            self._sync_job.run_within(max(grace, SYNC_AT_MOST_EVERY))
        if filed.moved:
            done = sum(not moved.problem for moved in filed.moved)
            log.info("%s: filed %d of %d sure messages.", self.work.name, done, len(filed.moved))

    def _audit(self) -> None:
        with closing(Worker(niceness=10)) as worker:
            self._auditor = worker.call(os.getpid)
            try:
                self._go_on()
                log.info("%s: audited, with %d findings.", self.work.name, worker.call(_count_findings, self.work))
            finally:
                self._auditor = None
        self.after_sync()

    def _night(self) -> None:
        schedule, began = self.config.schedule, datetime.now()
        if not self._is_night_due():
            return
        night = night_of(began, schedule.at)
        # If only the delivery failed, the audit is not repeated.
        audited = self._audited_night == night
        # Findings from a stale mirror may have been dealt with. Without a sync, only trouble is reported.
        if not self._has_synced() or not (audited or self._attempt("audit", self._audit)):
            self._try_the_night_again()
            self._report_trouble()
            return
        self._audited_night = night
        self._go_on()
        if send_digest(self.work, self.config):
            log.info("%s: the digest is delivered.", self.work.name)
        with self.work.store() as store:
            with store.records.edit(DaemonTimes) as times:
                times.last_night = night
            note_success(store, "digest")
        if self._is_night_due():
            self._night_job.run_within(0)

    def _is_night_due(self) -> bool:
        """A date gets one run, whatever the clock does. If this is not the time, the job is set for it."""
        with self.work.store() as store:
            due = next_audit(store, self.config.schedule)
        if is_ahead := due > datetime.now():
            self._night_job.follow(nightly(self.config.schedule.at), due.astimezone())
        return not is_ahead

    def _try_the_night_again(self) -> None:
        longest = max(self._seconds_to_retry("sync"), self._seconds_to_retry("audit"), self._seconds_to_retry("digest"))
        self._night_job.run_within(min(longest, NIGHT_AGAIN_SECONDS))

    def _seconds_to_retry(self, activity: Activity) -> float:
        return max(1, self._retry_at.get(activity, 0) - time.monotonic())

    def _report_trouble(self) -> None:
        self._go_on()
        try:
            send_digest(self.work, self.config, only_trouble=True)
        except MailauditError:
            if self._failures.get("digest", 0) == 0 and (notify := shutil.which("notify-send")):
                subprocess.run(
                    [notify, "mailaudit needs your attention", "Run: mailaudit status"], timeout=10, check=False
                )
            raise

    def watch(self) -> None:
        """Runs in a thread of its own."""
        if mailbox := self.work.account.mailbox:
            with self._watching_the_disk:
                for _ in disk_changes(mailbox, self._outline, self._stop):
                    self.sync_soon()
            return
        with suppress(Stopping):
            while not self._attempt("watch", self._idle):
                if self._stop.wait(self._seconds_to_retry("watch")):
                    return

    def _outline(self) -> dict[str, object] | None:
        # What keeps it from looking, the sync reports.
        with suppress(MailauditError, OSError), self.work.source() as source:
            return outline(source, self.work.account)
        return None

    def _idle(self) -> None:
        began = time.monotonic()
        for count, changed in enumerate(mailbox_events(self.work.account)):
            self._go_on()
            if count == 0 and "watch" in self._failures:
                self._retry_at.pop("sync", None)
            # Not sooner, or a server that drops each connection at once would see a sign-in every two seconds.
            if time.monotonic() - began >= LASTING_SECONDS:
                self._failures.pop("watch", None)
            if changed:
                with self.work.store() as store:
                    note_success(store, "watch")
                self.sync_soon()

    def _go_on(self) -> None:
        """Before each step, so that none is taken under settings that the file no longer has."""
        self.follow_settings()
        if self._stop.is_set():
            raise Stopping

    def _attempt(self, activity: Activity, act: Callable[[], None]) -> bool:
        if self._stop.is_set() or time.monotonic() < self._retry_at.get(activity, 0):
            return False
        log.debug("%s: starting the %s.", self.work.name, activity)
        try:
            self._go_on()
            act()
        except Exception as error:  # whatever it is, the daemon goes on and says so
            if not self._stop.is_set():
                self._note_failure(activity, error)
            return False
        if self._failures.pop(activity, None):
            log.info("%s: the %s works again.", self.work.name, activity)
        return True

    def _note_failure(self, activity: Activity, error: Exception) -> None:
        message = describe_error(error)
        needs_user = isinstance(error, SignInError | UsageError)
        # Looking for a keyring asks nothing of the provider.
        slowly = (needs_user and not isinstance(error, NoKeyringYet)) or activity == "audit"
        first, limit = RETRY_SLOWLY if slowly else RETRY
        failures = self._failures[activity] = self._failures.get(activity, 0) + 1
        pause = min(first * 2 ** min(failures - 1, 20), limit)
        self._retry_at[activity] = time.monotonic() + pause
        log.warning("%s: the %s failed, and is tried again in %d s. %s", self.work.name, activity, pause, message)
        with suppress(MailauditError), self.work.store() as store:
            note_failure(store, activity, message, needs_user=needs_user)

    @contextmanager
    def _stoppable(self, description: str, total: int | None) -> Iterator[Advance]:
        def advance(steps: int, folder: str = "") -> None:
            if self._stop.is_set():
                raise Stopping
            count(steps, folder)
            self.during_sync()

        with self.reading(description, total) as count:
            yield advance


def _count_findings(work: Workspace) -> int:
    # The status that is polled has no time to look for damage.
    survey(work.state)
    findings = audit(work).findings
    look_for_a_backlog(work)
    return len(by_thread(findings))
