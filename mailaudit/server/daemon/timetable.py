"""When one account's work is due. APScheduler's triggers hold the schedule; news and failures bring a run forward."""

import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.base import BaseTrigger
from apscheduler.triggers.date import DateTrigger

# Threads are started only as they are needed.
MOST_THREADS = 256


def new_scheduler() -> BackgroundScheduler:
    # However many runs were missed, one makes up for them. One more may wait for the run that is under way.
    defaults = {"misfire_grace_time": None, "coalesce": True, "max_instances": 2}
    return BackgroundScheduler(
        executors={"default": ThreadPoolExecutor(MOST_THREADS)}, job_defaults=defaults, timezone=UTC
    )


class ScheduledJob:
    def __init__(self, scheduler: BackgroundScheduler, run: Callable[[], None]) -> None:
        self._scheduler, self._run, self._id = scheduler, run, str(id(self))
        self._changing, self._is_removed = threading.Lock(), False

    def follow(self, trigger: BaseTrigger, first: datetime) -> None:
        with self._changing:
            self._add(trigger, first)

    def run_within(self, seconds: float) -> None:
        """Once more than its trigger says. A job without a trigger runs only so."""
        due = datetime.now(UTC) + timedelta(seconds=seconds)
        with self._changing:
            job = self._scheduler.get_job(self._id)
            if not job or due < job.next_run_time:
                self._add(job.trigger if job else DateTrigger(due, UTC), due)

    def remove(self) -> None:
        with self._changing, suppress(JobLookupError):
            self._is_removed = True
            self._scheduler.remove_job(self._id)

    def _add(self, trigger: BaseTrigger, first: datetime) -> None:
        if not self._is_removed:
            self._scheduler.add_job(self._run, trigger, id=self._id, next_run_time=first, replace_existing=True)
