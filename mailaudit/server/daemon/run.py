"""The daemon's life, from taking the lock to stopping."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress

from mailaudit.admin.records import ServedBridge
from mailaudit.admin.served import forget_served
from mailaudit.errors import MailauditError
from mailaudit.server.daemon.accounts import Accounts
from mailaudit.server.daemon.settings import SettingsFile
from mailaudit.server.daemon.stopping import stop_on_signals, stops_within
from mailaudit.store.daemon_lock import ready_daemon, sole_daemon
from mailaudit.store.database import open_database
from mailaudit.store.record import remove_everywhere
from mailaudit.store.register import Register
from mailaudit.workers import stop_all_workers

log = logging.getLogger(__name__)

LOOK_SECONDS = 1
# If the wall clock has gone on by more between two looks, it was set, or the machine was asleep.
JUMP_SECONDS = 30
GRACE_SECONDS = 3


def run(file: SettingsFile, when_ready: Callable[[], object] = lambda: None) -> None:
    stop, state = stop_on_signals(), file.settings.state
    # While one connection stays open, the others need not each put the log back into the database.
    with open_database(state) as database, sole_daemon(state):
        # An earlier daemon's port may be anyone's by now.
        remove_everywhere(database, ServedBridge)
        forget_served(state)
        register = Register(database)
        readings, accounts, looked = register.readings(), Accounts(file), time.time()
        log.info("Running. The audit is at %s each day.", f"{file.settings.config.schedule.at:%H:%M}")
        with ready_daemon(state):
            when_ready()
            while not stops_within(LOOK_SECONDS, stop, state):
                accounts.follow_settings()
                # The jobs report a state that cannot be used.
                with suppress(MailauditError):
                    if (now := register.readings()) != readings:
                        accounts.forget()
                        readings = now
                if not 0 <= (wall := time.time()) - looked < JUMP_SECONDS:
                    accounts.follow_the_clock()
                looked = wall

        accounts.stop()
        forget_served(state)
        stop_all_workers()
        finished = accounts.finish(GRACE_SECONDS)
        log.info("Stopped.")
        if not finished and not file.settings.is_demo:
            # A thread is waiting on a silent server. The state is safe at every point.
            os._exit(0)
