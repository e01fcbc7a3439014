"""Proposing folders for a heap. It works from the mirror and the flags, and moves nothing."""

import logging
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from functools import partial

from mailaudit.accounts.labels import Labels, inbox_of
from mailaudit.accounts.lookup import folder_named
from mailaudit.accounts.records import RolesByMail
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.accounts.years import Years
from mailaudit.config import Account, Role, caseless
from mailaudit.errors import UsageError
from mailaudit.folders.folder import Folder
from mailaudit.folders.roles import role_by_name
from mailaudit.folders.topics import Topic
from mailaudit.learning.beside_the_sync import beside_the_sync, check_nothing_is_forgotten
from mailaudit.learning.load import load_placements
from mailaudit.learning.online import up_to_date
from mailaudit.learning.suggest import Suggester
from mailaudit.model.suggestion import LEAVE
from mailaudit.plans.current import Job
from mailaudit.plans.plan import Entry, Group, Plan, PlanKind
from mailaudit.plans.stays import NEW_SECONDS, what_stays
from mailaudit.plans.stored import as_it_stands, completed, save
from mailaudit.proposer.grouping import HeapReader
from mailaudit.proposer.proposer import Guesses, Proposer
from mailaudit.proposer.tree import Tree
from mailaudit.proposer.twins import are_twins
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder
from mailaudit.sync.exclusion import with_renamed_exclusions
from mailaudit.sync.run import is_fetched
from mailaudit.sync.trash import new_folder
from mailaudit.views.plain import counted

log = logging.getLogger(__name__)


def organise_job(path: str | None, *, split: bool = False) -> Job:
    kind, make = PlanKind.SPLIT if split else PlanKind.ORGANISE, partial(propose, path=path, split=split)
    return Job(kind, make, lambda store, work: folder_named(store, path) if path else None)


def propose(work: Workspace, path: str | None, *, split: bool = False) -> Plan:
    """path: by default the archives and the inbox. The plan is stored, to be edited and applied."""
    with work.store() as store:
        if not store.records.get(RolesByMail).is_read:
            load_placements(store, work.account)
        return beside_the_sync(store, partial(_proposed, store, work, path, split=split))


def _proposed(store: AccountStore, work: Workspace, path: str | None, *, split: bool) -> Plan:
    reading = store.messages.reading()
    labels, account = Labels.read(store, work.account), with_renamed_exclusions(store, work.account)
    sources = [folder_named(store, path or "")] if path or split else _unsorted_folders(store, labels)
    within = sources[0].folder.path if split else ""
    heap = _heap(store, work, labels, sources, spare_new_mail=not path)
    topics = _other_topics(labels, sources, within, RuleBook(store).closed_paths)
    guesses = _guesses(store, work, labels, topics, sorted(heap))
    taken = {caseless(folder.folder.path) for folder in store.folders.present()}

    def can_be_made(new: str) -> bool:
        is_twin = any(are_twins(new.rpartition("/")[2], source.folder.path.rpartition("/")[2]) for source in sources)
        return not is_twin and caseless(new) not in taken and _is_a_topic(new_folder(store, new), account)

    tree = Tree([topic.name for topic in topics.values()], can_be_made, within)
    proposer = Proposer(HeapReader(store.messages.read, work.progress), sorted(heap), guesses, tree)
    groups = []
    for number, group in enumerate(proposer.propose(), 1):
        entries = sorted(map(heap.__getitem__, group.numbers), key=lambda entry: -(entry.envelope.sent or 0))
        groups.append(Group(number, group.path, tuple(entries), why=group.why))
    kind, ids = PlanKind.SPLIT if split else PlanKind.ORGANISE, tuple(source.id for source in sources)
    plan = Plan(kind, store.now(), tuple(groups), ids, len(heap), creates=True, settled=True, by_a_job=True)
    with store.transaction():
        check_nothing_is_forgotten(store, reading)
        return save(store, as_it_stands(store, work, completed(store, plan)) if RuleBook(store) else plan)


def _unsorted_folders(store: AccountStore, labels: Labels) -> list[StoredFolder]:
    inbox = inbox_of(store, labels)
    found = [
        folder
        for folder in store.folders.present()
        if folder == inbox or folder.id in labels.inboxes or labels.of_folder.get(folder.id) == LEAVE
    ]
    if not found:
        raise UsageError("This account has no inbox or archive. Name a folder; `mailaudit folders` lists them.")
    return found


def _heap(
    store: AccountStore, work: Workspace, labels: Labels, sources: list[StoredFolder], *, spare_new_mail: bool
) -> dict[int, Entry]:
    """Without digests, mail that is in another topic too, and mail that is to stay."""
    heap, recently, own = {}, store.now() - NEW_SECONDS, {folder.id for folder in sources}
    for source in sources:
        numbers, spares = store.mirror.newest_in(source.id, -1), spare_new_mail and source.id in labels.inboxes
        for number, envelope in zip(numbers, store.messages.envelopes(numbers), strict=True):
            if not (envelope.is_digest or (spares and (envelope.sent or 0) > recently)):
                heap[number] = Entry(envelope, number, source.id)
    for number, folder in store.mirror.placements():
        if folder not in own and labels.of_folder.get(folder):
            heap.pop(number, None)
    with work.source() as mailbox:
        places = {number: member.source or 0 for number, member in heap.items()}
        stays = what_stays(mailbox, store, labels, places, store.now())
    for why, count in Counter(stays.reasons.values()).most_common():
        log.info("%s will stay: %s.", counted(count, "message"), why)
    return {
        number: replace(member, unread=number in stays.unread)
        for number, member in heap.items()
        if number not in stays.reasons
    }


def _other_topics(labels: Labels, sources: list[StoredFolder], within: str, closed: set[str]) -> dict[int, Topic]:
    """A folder that is split builds only on those below it."""
    own = {labels.of_folder.get(folder.id) for folder in sources}
    return {
        label: topic
        for label, topic in labels.topics.items()
        if label not in own
        and not closed.issuperset(topic.folders)
        and (not within or topic.name.startswith(f"{within}/"))
    }


def _guesses(store: AccountStore, work: Workspace, labels: Labels, topics: Collection[int], heap: list[int]) -> Guesses:
    """What `sort` makes of each message, as if there were only these topics."""
    if not (heap and topics and (online := up_to_date(store, work))):
        return {}
    online.without(store, [label for label in labels.topics if label not in topics])
    if not online.has_topics:
        return {}
    # A list that is filed nowhere gets a folder of its own, however like another it is.
    filed = store.lessons.lying_in([folder for folder, label in labels.of_folder.items() if label in topics])
    known_lists, years = {envelope.list_id for envelope in store.messages.envelopes(filed)}, Years(store)
    rankings = Suggester(online, store).best_folders(heap)
    return {
        number: (best.folder, best.confidence)
        for number, envelope in zip(heap, store.messages.envelopes(heap), strict=True)
        for best in rankings[number].suggestions
        if not years.objection(best.folder, envelope.year) and (not envelope.list_id or envelope.list_id in known_lists)
    }


def _is_a_topic(folder: Folder, account: Account) -> bool:
    """A folder called Junk or To do would teach nothing."""
    choice = role_by_name(folder, account)
    return is_fetched(folder, account) and (choice is None or choice.role == Role.TOPIC)
