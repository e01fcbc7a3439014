"""The daemon's life, from taking the lock to SIGTERM."""

import logging
import os
import signal
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.job import Job
from apscheduler.schedulers.background import BackgroundScheduler

from mailaudit.bridge.desk import Desk
from mailaudit.config import Config
from mailaudit.daemon.adviser import Adviser
from mailaudit.daemon.keeper import Keeper
from mailaudit.errors import UsageError
from mailaudit.jobs.worker import stop_all_workers
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.daemon_lock import sole_daemon
from mailaudit.store.database import open_database
from mailaudit.store.tokens import clients

log = logging.getLogger(__name__)

# The scheduler's timers stand still during a suspend, so it only ticks, and each tick reads the wall clock.
TICK_SECONDS = 5
GRACE_SECONDS = 3


def run(works: Sequence[Workspace], config: Config) -> None:
    stop, state = threading.Event(), works[0].state
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda number, frame: stop.set())
    with open_database(state):
        pass
    with sole_daemon(state):
        keepers = [Keeper(work, config, works, stop) for work in works]
        _open_bridge(keepers, config)
        scheduler = _start(keepers)
        log.info("Running. The audit is at %s each day.", f"{config.schedule.at:%H:%M}")
        # After the clock is set back, the scheduler would wait for it to catch up.
        while not stop.wait(60):
            for keeper in keepers:
                keeper.wake()
        scheduler.shutdown(wait=False)
        stop_all_workers()
        deadline = time.monotonic() + GRACE_SECONDS
        finished = all(keeper.busy.acquire(timeout=max(0, deadline - time.monotonic())) for keeper in keepers)
        log.info("Stopped.")
        if not finished:
            # A thread is waiting on a silent server. The state is safe at every point.
            os._exit(0)


def _open_bridge(keepers: list[Keeper], config: Config) -> None:
    """The daemon goes on without it if its port is taken."""
    problem = ""
    if config.bridge.enabled:
        from mailaudit.bridge.server import serve

        desks = [Desk(keeper.work, Adviser(keeper.work), keeper.sync_soon, keeper.audit_soon) for keeper in keepers]
        for keeper, desk in zip(keepers, desks, strict=True):
            keeper.after_sync = partial(_refresh_if_paired, desk)
        try:
            serve(desks, config)
        except UsageError as error:
            log.error("%s", problem := str(error))
    for keeper in keepers:
        with keeper.work.store() as store:
            store.notes.worked("bridge")
            if problem:
                store.notes.failed("bridge", problem, time.time(), needs_user=True)


def _refresh_if_paired(desk: Desk) -> None:
    if clients(desk.work.state):
        desk.adviser.refresh()


def _start(keepers: list[Keeper]) -> BackgroundScheduler:
    # It warns of every tick that finds the last one still at work.
    logging.getLogger("apscheduler").setLevel(logging.ERROR)
    scheduler = BackgroundScheduler(
        executors={"default": ThreadPoolExecutor(len(keepers))}, job_defaults={"misfire_grace_time": None}, timezone=UTC
    )
    for keeper in keepers:
        with keeper.work.store() as store:
            store.notes.put("daemon started", time.time())
            store.notes.worked("watch")
        job = scheduler.add_job(keeper.tick, "interval", seconds=TICK_SECONDS, next_run_time=datetime.now(UTC))
        keeper.wake = partial(_run_now, job)
    scheduler.start()
    for keeper in keepers:
        if keeper.work.account.host:
            threading.Thread(target=keeper.watch, daemon=True).start()
    return scheduler


def _run_now(job: Job) -> None:
    with suppress(KeyError):  # the scheduler has been shut down
        job.modify(next_run_time=datetime.now(UTC))
