"""How each account is doing, from the state alone."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from mailaudit.accounts.configured import how_to_erase, left_behind
from mailaudit.accounts.labels import needs_folders
from mailaudit.accounts.problems import in_order
from mailaudit.accounts.records import Problems
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.admin.health import Health
from mailaudit.admin.patterns import idle_patterns
from mailaudit.admin.records import DaemonTimes
from mailaudit.config import AutoFile, Schedule
from mailaudit.digest.records import ToldInDigests
from mailaudit.digest.schedule import next_run
from mailaudit.filing.watchdog import filed_today, why_stopped
from mailaudit.findings.finding import by_thread
from mailaudit.findings.records import LastAudit
from mailaudit.findings.stored import unanswered
from mailaudit.learning.records import IndexFault, LastScore
from mailaudit.store.account import AccountStore
from mailaudit.store.daemon_lock import daemon_is_running
from mailaudit.store.register import stored_accounts
from mailaudit.store.survey import survey
from mailaudit.sync.doubles import describe_doubles, doubles
from mailaudit.sync.exclusion import renamed_exclusions
from mailaudit.sync.records import LastSync, ListedFolders
from mailaudit.vectors.installed import annoy_is_installed, index_advice
from mailaudit.views.plain import counted, moment

# Beyond its schedule, work may take this long before it counts as stalled.
OVERDUE_SECONDS = 3 * 3600
LAST_GOOD_SETTINGS = "The running daemon goes by the last good settings until that is mended."


def next_audit(store: AccountStore, schedule: Schedule) -> datetime:
    night, digest = store.records.get(DaemonTimes).last_night, store.records.get(ToldInDigests).last_news
    now = datetime.fromtimestamp(store.now())
    return next_run(now, schedule.at, night, datetime.fromtimestamp(digest) if digest else None)


def on_the_last_good_settings(state: Path) -> str:
    """To follow the news of a wrong configuration."""
    return f"\n{LAST_GOOD_SETTINGS}" if daemon_is_running(state) else ""


def checked_statuses(works: Sequence[Workspace], schedule: Schedule) -> list[Health]:
    """After reading the whole database, which is too slow for a status that is polled."""
    found, results = survey(works[0].state), []
    for work in works:
        own, mended = work.stored(), 0
        if found and own in found.accounts and found.accounts[own].damaged_records:
            with work.store() as store:
                mended = store.records.mend()
        results.append(result := status(work, schedule))
        if mended:
            result.advice.append(
                f"{mended} of its notes were damaged, and have been dropped. Your mail, answers and history are not "
                "affected, but replies to earlier digests may go unheeded."
            )
    return results


def former_accounts(works: Sequence[Workspace]) -> list[str]:
    """In words. works: all that the configuration has."""
    sources = {work.name: work.account.source for work in works}
    return [
        f"The state also holds {former.name}, which is not in the configuration. {how_to_erase(former)}"
        for former in left_behind(stored_accounts(works[0].state), sources)
    ]


def status(work: Workspace, schedule: Schedule, *, daemon: bool = False, is_reading: bool = False) -> Health:
    """daemon: whether the daemon itself is asking. is_reading: mail is coming in, whatever came of the last sync."""
    result = Health(work.name, daemon or daemon_is_running(work.state))
    if not work.is_known():
        result.problems.append("It has never been synced. Run `mailaudit sync`, or start the service.")
        return result
    with work.store() as store:
        records = store.records
        synced, audited = records.get(LastSync), records.get(LastAudit)
        result.folders, result.messages = len(store.folders.present()), store.mirror.message_count()
        leads = [lead for lead, *_ in by_thread(found.finding for found in unanswered(store))]
        result.findings, result.accidents = (
            len(leads),
            [lead.mishap.headline for lead in leads if lead.mishap and lead.mishap.accident],
        )
        result.last_sync, result.last_audit = synced.at, audited.at
        result.last_digest = records.get(ToldInDigests).last_news
        result.next_audit = next_audit(store, schedule).timestamp() if result.daemon else None
        result.advice = list(
            filter(None, [records.get(IndexFault).message if annoy_is_installed() else index_advice(result.messages)])
        )
        result.obstacle = audited.obstacle
        result.score = records.get(LastScore).score
        # In the middle of the first sync, the folders may only not have been read yet.
        result.auto_file, result.needs_folders = (
            work.account.auto_file,
            bool(synced.at) and needs_folders(store, work.account),
        )
        result.auto_filed = filed_today(store, work.account, store.now()) if result.auto_file != AutoFile.OFF else 0
        stopped = why_stopped(store, work.account, store.now())
        problems, started = in_order(records.get(Problems)), records.get(DaemonTimes).started
        problems = [problem for problem in problems if not (is_reading and problem.activity in ("sync", "watch"))]
        waiting, renamed = synced.moves_waiting, renamed_exclusions(store, work.account)
        idle = idle_patterns(work.account, records.get(ListedFolders).paths, renamed.values())
        twice = describe_doubles(store, found) if (found := doubles(store, store.now())) else ""
        idle_rules = [rule for rule in RuleBook(store).rules if rule.folder and rule.problem]
    # A connection that is down fails the sync and the watch alike; once says it.
    result.problems = [
        f"The {problem.activity} has been failing since {moment(problem.since)}. {problem.message}"
        for problem in problems
        if problem.activity != "configuration"
        and (problem.activity != "watch" or (result.daemon and problems[0].activity != "sync"))
    ]
    result.problems += [
        problem.message for problem in problems if problem.activity == "configuration" and result.daemon
    ]
    result.problems += [
        f'`{entry.key}` has "{entry.pattern}", which matched no folder at the last sync. '
        + (f"Did you mean {entry.meant}?" if entry.meant else "Correct or remove it; `mailaudit folders` lists them.")
        for entry in idle
    ]
    result.problems += [
        f"It is the same mailbox as {other}, so its mail is stored twice, and either reads what the other excludes. "
        "Remove one from the configuration."
        for other in work.twins
    ]
    result.problems += [
        f"The move of {counted(count, 'message')} was broken off, and waits until the folder {path} can be read."
        for path, count in waiting.items()
    ]
    result.problems += [
        f"{path} is not read, because it seems to be the excluded folder {old} under a new name. Add it to `exclude`; "
        f"or, to have it read, take {old} out of `exclude`."
        for path, old in renamed.items()
    ]
    result.advice += [
        f"Rule {rule.number} files nothing, since {rule.problem}. `mailaudit rules drop {rule.number}` drops it."
        for rule in idle_rules
    ]
    result.problems += filter(None, (twice, stopped))
    if started and not result.daemon:
        result.problems.append("The daemon is not running. Run `mailaudit start`, or `mailaudit run`.")
    elif started and not (problems or is_reading) and result.next_audit:
        due = min((result.last_sync or 0) + 60 * schedule.sync_minutes, result.next_audit)
        if work.clock() > max(due, started) + OVERDUE_SECONDS:
            result.problems.append(
                f"Work that was due at {moment(due)} is not done. If it is no first sync, restart the service."
            )
    return result
