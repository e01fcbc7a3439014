"""The loop, the model and the bridge for each account, kept in step with the configuration."""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from mailaudit.accounts.problems import note_failure, note_success
from mailaudit.accounts.workspace import Workspace
from mailaudit.admin.records import DaemonTimes, ServedBridge
from mailaudit.admin.served import Served, note_served
from mailaudit.admin.settings import configured_as
from mailaudit.admin.status import LAST_GOOD_SETTINGS
from mailaudit.config import path_as_name
from mailaudit.errors import MailauditError, UsageError, describe_error
from mailaudit.server.bridge.handle import AccountHandle
from mailaudit.server.bridge.server import Bridge
from mailaudit.server.daemon.account_loop import AccountLoop
from mailaudit.server.daemon.model_host import ModelHost
from mailaudit.server.daemon.settings import SettingsFile
from mailaudit.server.daemon.timetable import new_scheduler
from mailaudit.server.daemon.worklist_host import WorklistHost
from mailaudit.sources.imap.kept import KeptConnection
from mailaudit.sources.opening import open_mover, open_source

log = logging.getLogger(__name__)

RELOAD_AGAIN_SECONDS = 15


@dataclass(frozen=True)
class _RunningAccount:
    configured: Workspace  # the others have it with the kept connection
    connection: KeptConnection
    loop: AccountLoop
    host: ModelHost
    worklist: WorklistHost
    handle: AccountHandle

    @property
    def parts(self) -> list[AccountLoop | ModelHost | WorklistHost]:
        return [self.loop, self.host, self.worklist]

    def retire(self) -> bool:
        """Returns whether it leaves an audit undone."""
        self.host.retire()
        self.connection.close()
        return self.loop.retire()


class Accounts:
    def __init__(self, file: SettingsFile) -> None:
        self._file, self._changing = file, threading.Lock()
        self._members: list[_RunningAccount] = []
        self._retired: list[AccountLoop | ModelHost | WorklistHost] = []
        self._bridge: Bridge | None = None
        self._reload_at: float | None = None
        self._has_stopped, self.settings_problem = False, ""
        self.state, self.file, self.is_demo = file.settings.state, file.settings.editable, file.settings.is_demo
        # It warns of every run that finds another waiting already.
        logging.getLogger("apscheduler").setLevel(logging.ERROR)
        self._scheduler = new_scheduler()
        with self._changing:
            self._scheduler.start()
            self._take_up_the_settings()

    def follow_settings(self) -> None:
        """From any thread. When it returns, the file's last good settings are in force."""
        with self._changing:
            is_due = self._reload_at is not None and time.monotonic() > self._reload_at
            if self._has_stopped or not (is_due or self._file.has_changed()):
                return
            try:
                self._file.reload()
                self._take_up_the_settings()
            except Exception as error:  # whatever it is, the daemon goes on and says so
                message = describe_error(error)
                # The cause may lie outside the file, such as a locked database.
                self._reload_at = time.monotonic() + RELOAD_AGAIN_SECONDS
                self._note_a_bad_edit(f"{message.rstrip('.')}. {LAST_GOOD_SETTINGS}", is_news=not is_due)
            else:
                self._reload_at, self.settings_problem = None, ""
                log.info("The changed configuration is in force.")

    def take_up_afresh(self, name: str) -> None:
        """After a sign-in, which may have left the file as it was. Its next try would be minutes away."""
        before = self._members
        self.follow_settings()
        with self._changing:
            config = self._file.settings.config
            for member in self._members:
                if configured_as(config, member.configured.name) == name:
                    with member.loop.work.store() as store:
                        note_success(store, "sync")
                    if member in before:
                        self._retire(member, [])
            if not self._has_stopped:
                self._take_up_the_settings()

    def forget(self) -> None:
        """Drops what is held in memory of mail that any process has forgotten."""
        for member in self._members:
            with member.loop.work.store() as store:
                member.host.drop_if_outdated(store)

    def follow_the_clock(self) -> None:
        """The scheduler's timers stand still during a suspend, and know nothing of a clock that is set."""
        for member in self._members:
            member.loop.reschedule(member.loop.config)

    def stop(self) -> None:
        with self._changing:
            self._has_stopped = True
        for member in self._members:
            member.retire()
        self._scheduler.shutdown(wait=False)

    def finish(self, seconds: float) -> bool:
        """Returns whether all work has ended in time."""
        deadline = time.monotonic() + seconds
        parts = [*self._retired, *(part for member in self._members for part in member.parts)]
        return all(part.has_finished(deadline - time.monotonic()) for part in parts)

    def _take_up_the_settings(self) -> None:
        """An account whose settings are unchanged is not disturbed."""
        works, config = self._file.settings.works, self._file.settings.config
        owed = {member.loop.work.account.source for member in self._members[:] if self._retire(member, works)}
        running = [member.configured for member in self._members]
        for work in (work for work in works if work not in running):
            self._members = [*self._members, member := self._hire(work)]
            if work.account.source in owed:
                member.loop.audit_soon()
        self._members = sorted(self._members, key=lambda member: works.index(member.configured))
        for member in self._members:
            member.loop.others = [other.loop for other in self._members if other is not member]
            if member.configured not in running or member.loop.config != config:
                member.loop.reschedule(config)
        self._open_bridge()

    def _retire(self, member: _RunningAccount, works: list[Workspace]) -> bool:
        """Unless it is among these. Returns whether it leaves an audit undone."""
        if member.configured in works:
            return False
        self._members = [other for other in self._members if other is not member]
        self._retired = [*(part for part in self._retired if not part.has_finished()), *member.parts]
        return member.retire()

    def _hire(self, configured: Workspace) -> _RunningAccount:
        kept = KeptConnection(configured.account)
        work = replace(
            configured, open_source=partial(open_source, kept=kept), open_mover=partial(open_mover, kept=kept)
        )
        with work.store() as store:
            with store.records.edit(DaemonTimes) as times:
                times.started = store.now()
            note_success(store, "watch")
        loop, host = AccountLoop(work, self._file.settings.config, self._scheduler), ModelHost(work)
        loop.during_sync, loop.after_sync, loop.ask = host.mail_came, host.refresh, host.rank
        loop.follow_settings = self.follow_settings
        threading.Thread(target=loop.watch, daemon=True).start()
        worklist = WorklistHost(work)
        handle = AccountHandle(work, host, worklist, loop.sync_now, loop.sync_soon, loop.audit_soon, loop.reading)
        return _RunningAccount(configured, kept, loop, host, worklist, handle)

    def _open_bridge(self) -> None:
        """The daemon goes on without it if its port is taken."""
        config, handles, problem = self._file.settings.config, [member.handle for member in self._members], ""
        if self._bridge:
            self._bridge.update(handles, config)
            if not config.bridge.enabled or config.bridge.port != self._bridge.port:
                self._bridge.close()
                self._bridge = None
        if config.bridge.enabled and not self._bridge:
            try:
                self._bridge = Bridge(handles, config, self)
            except UsageError as error:
                log.error("%s", problem := str(error))
        file = path_as_name(self.file) if self.file else ""
        note_served(self.state, Served(self._bridge.port if self._bridge else None, problem, file))
        for work in (handle.work for handle in handles):
            served = ServedBridge(config.bridge.port, work.embedding.model_dump_json())
            with work.store() as store:
                store.records.put(served if self._bridge else ServedBridge())
                note_success(store, "configuration")
                note_success(store, "bridge")
                if problem:
                    note_failure(store, "bridge", problem, needs_user=True)

    def _note_a_bad_edit(self, message: str, *, is_news: bool) -> None:
        self.settings_problem = message
        if is_news:
            log.error("%s", message)
        for member in self._members:
            with suppress(MailauditError), member.loop.work.store() as store:
                note_failure(store, "configuration", message, needs_user=True)
