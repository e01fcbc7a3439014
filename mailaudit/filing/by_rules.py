"""Filing new inbox mail by the owner's rules, whatever `auto_file` is."""

import logging
import time

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.rulebook import MailRule, RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.filing.claim import files_here, is_unclaimed, other_machine, stake_claim
from mailaudit.filing.inbox import alone_in_an_inbox, arrivals_after, open_batch
from mailaudit.filing.records import RuledMail
from mailaudit.plans.batch import BatchRun, Step
from mailaudit.plans.moved import Moved
from mailaudit.plans.stays import what_stays
from mailaudit.sources.base import Mover
from mailaudit.store.account import AccountStore
from mailaudit.store.daemon_lock import daemon_is_running
from mailaudit.store.events import Actor
from mailaudit.sync.run import sync_from

log = logging.getLogger(__name__)

# By then another machine that has claimed the account at the same moment can be seen.
CLAIM_SECONDS = 2


def file_by_rules(work: Workspace) -> list[Moved]:
    """Right after a sync. Each message is judged once, by the rules that stood when it came."""
    with work.store() as store:
        book, last = RuleBook(store), store.events.last_id()
        if not (filing := [rule.last_event for rule in book.rules if rule.folder]) or not work.account.takes_changes:
            return []
        labels, moved = Labels.read(store, work.account), list[Moved]()
        if matched := _matched(store, book, labels, max(min(filing), store.records.get(RuledMail).last_event)):
            # Two daemons would move a message at the same moment. A `sync` alone adds no folder to the mailbox.
            if is_unclaimed(store) and daemon_is_running(work.state):
                stake_claim(work, store)
                time.sleep(CLAIM_SECONDS)
            with work.mover() as mover, store.locked():
                moved, is_done = _move(work, store, mover, labels, matched)
            if not is_done:
                return moved
        store.records.put(RuledMail(last))
        return moved


def _matched(store: AccountStore, book: RuleBook, labels: Labels, after: int) -> dict[int, MailRule]:
    matched = {}
    for event in arrivals_after(store, after, labels.inboxes):
        rule = book.rule_for(store.messages.named(event.fingerprint))
        if rule and rule.folder and event.id > rule.last_event:
            if rule.problem:
                log.warning("%s: rule %d files nothing, since %s.", store.name, rule.number, rule.problem)
            elif number := store.messages.number_of(event.fingerprint):
                matched[number] = rule
    return matched


def _move(
    work: Workspace, store: AccountStore, mover: Mover, labels: Labels, matched: dict[int, MailRule]
) -> tuple[list[Moved], bool]:
    """With whether that is all: mail waits for a folder that cannot be read, or a connection that was cut."""
    involved = labels.inboxes | {rule.folder for rule in matched.values() if rule.folder}
    unreadable = sync_from(mover, work, involved, mover=mover).problems
    if not (is_unclaimed(store) or files_here(store)):
        log.warning("%s: your rules file nothing, since %s.", work.name, other_machine(store))
        return [], True
    present = {folder.id: folder for folder in store.folders.present()}
    readable = {id_: folder for id_, folder in present.items() if folder.folder.path not in unreadable}
    places = {number: inbox for number, inbox in alone_in_an_inbox(store, labels, matched).items() if inbox in readable}
    stays = what_stays(mover, store, labels, places, None).reasons
    steps = [
        Step(number, envelope, readable[inbox], key, target, rule=matched[number].number)
        for (number, inbox), envelope in zip(places.items(), store.messages.envelopes(places), strict=True)
        if number not in stays and not store.events.moves_of(envelope.fingerprint)
        if (target := readable.get(matched[number].folder or 0))
        for key in store.mirror.keys_of(number, inbox)
    ]
    moved = BatchRun(mover, store, work, Actor.AUTOMATIC).perform(steps, open_batch(store))
    return moved, involved & present.keys() <= readable.keys() and not any(move.cut_off for move in moved)
