"""The rules that mailaudit proposes: habits, by what became of each sender's and list's mail, and quiet folders."""

import logging
from collections import defaultdict
from collections.abc import Iterator

from mailaudit.accounts.conditions import Conditions
from mailaudit.accounts.labels import Labels
from mailaudit.accounts.quiet import quiet_folders
from mailaudit.accounts.rulebook import RuleBook
from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import FolderError
from mailaudit.folders.names import system_use
from mailaudit.learning.lessons import lessons_of
from mailaudit.mail.message import Envelope
from mailaudit.mail.reader import read_message
from mailaudit.mishaps.suspects import suspect_mail
from mailaudit.model.suggestion import LEAVE
from mailaudit.plans.stays import NEW_SECONDS
from mailaudit.rules.habits import DAY, Fate, Habit, find_habits, likely_owner
from mailaudit.rules.listing import AS_ON_DISK, Spelling
from mailaudit.rules.rows import Rule
from mailaudit.store.account import AccountStore
from mailaudit.store.rules import Effect
from mailaudit.sync.exclusion import with_renamed_exclusions
from mailaudit.sync.records import LastSync
from mailaudit.sync.run import is_fetched
from mailaudit.sync.trash import trash_among
from mailaudit.views.plain import day

log = logging.getLogger(__name__)

# Of the trash, and of the junk folder, so many of the newest messages are looked at.
MOST_THROWN_AWAY = 5000


def habits_as_rules(work: Workspace, spelling: Spelling) -> list[Rule]:
    """The longest record first. The caller has synced."""
    thrown_away, now = list(_thrown_away(work)), work.clock()
    with work.store() as store, store.locked():
        labels, names, book = Labels.read(store, work.account), spelling.names(store, work), RuleBook(store)
        fates, sent = _fates(store, labels, now)
    known = {_identity(fate.envelope) for fate in fates}
    fates += (Fate(_date(envelope, now), envelope, {}) for envelope in thrown_away if _identity(envelope) not in known)
    own = {envelope.sender for envelope in sent} or likely_owner(fate.envelope for fate in fates)
    habits = find_habits(fates, labels.topics, own | {work.account.user.lower()}, now)
    return [_row(habit, work.name, names[habit.folder]) for habit in habits if _is_open(habit, book)]


def folders_to_close(work: Workspace) -> list[Rule]:
    """The longest quiet first."""
    with work.store() as store, store.transaction(write=False):
        quiet = sorted(quiet_folders(store, work.account).items(), key=lambda item: item[1])
    return [
        Rule(
            None,
            "mailaudit",
            Effect.CLOSE,
            f"Close {path}",
            path,
            "folder",
            path,
            record=f"Its newest mail is of {day(last)}.",
            last=last,
            account=work.name,
        )
        for path, last in quiet
    ]


def all_proposed(work: Workspace) -> list[Rule]:
    return habits_as_rules(work, AS_ON_DISK) + folders_to_close(work)


def _is_open(habit: Habit, book: RuleBook) -> bool:
    """Whether the owner has said nothing about it."""
    mail = Envelope("", list_id=habit.origin) if habit.is_list else Envelope("", sender=habit.origin)
    return habit.folder not in book.closed_paths and not book.rule_for(mail)


def _fates(store: AccountStore, labels: Labels, now: float) -> tuple[list[Fate], list[Envelope]]:
    """Of the mail that came; and the mail in Sent."""
    lessons, suspects, folders = lessons_of(store, labels, None, now), suspect_mail(store, now), store.folders.ever()
    sent_folders = {id_ for id_, item in folders.items() if system_use(item.folder) == "sent"}
    places: defaultdict[int, set[int]] = defaultdict(set)
    for message, folder in store.mirror.placements():
        places[message].add(folder)
    in_mishaps = {message for message, _ in suspects}
    fates, sent, lull = [], [], store.records.get(LastSync).lull
    for (message, lesson), envelope in zip(lessons.items(), store.messages.envelopes(lessons), strict=True):
        if places[message] & sent_folders:
            sent.append(envelope)
            continue
        paths = {labels.of_folder.get(folder): folders[folder].folder.path for folder in places[message]}
        topics: dict[int, str] | None = {
            label: paths[label] for label in lesson.labels if label != LEAVE and label in paths
        }
        # It teaches nothing, but has not gone to a topic either: it is in a folder such as To do, or in the trash.
        set_aside = any(not labels.of_folder.get(folder) for folder in places[message] - labels.inboxes)
        # Mail that has lain in the inbox for a week counts against its sender too.
        is_left = lesson.is_unfiled and now - lull - (envelope.sent or now) > NEW_SECONDS
        if message in in_mishaps or not (lesson.labels or set_aside or is_left):
            topics = None
        fates.append(Fate(_date(envelope, now), envelope, topics, lesson.is_proof))
    return fates, sent


def _thrown_away(work: Workspace) -> Iterator[Envelope]:
    """The mirror knows only what was deleted while it watched. These headers are not stored."""
    with work.store() as store:
        account = with_renamed_exclusions(store, work.account)
    with work.source() as source:
        for folder in trash_among((folder for folder in source.folders() if not is_fetched(folder, account)), account):
            try:
                listing = source.listing(folder)
                keys = listing.keys[:MOST_THROWN_AWAY]
                with work.progress("Counting deleted mail", len(keys)) as advance:
                    for _, header in source.headers(folder, listing.uidvalidity, keys):
                        yield read_message(header).envelope
                        advance(1)
            except FolderError as error:
                log.warning("Could not read %s, so its mail does not count against a rule: %s", folder.path, error)


def _identity(envelope: Envelope) -> tuple[str, str, str, float | None]:
    """Without its text a message has another fingerprint."""
    return envelope.message_id, envelope.sender, envelope.subject, None if envelope.message_id else envelope.sent


def _date(envelope: Envelope, now: float) -> float:
    return envelope.sent if envelope.sent and envelope.sent < now + DAY else 0


def _row(habit: Habit, account: str, mailbox: str) -> Rule:
    conditions = Conditions(list_id=habit.origin) if habit.is_list else Conditions(habit.origin)
    return Rule(
        None,
        "mailaudit",
        Effect.FILE,
        f"Mail {conditions} goes into {habit.folder}",
        habit.folder,
        "list" if habit.is_list else "sender",
        habit.origin,
        sender=conditions.sender,
        list_id=conditions.list_id,
        record=f"You filed {habit.filed:,} of {habit.messages:,} there since {day(habit.first)}.",
        mailbox=mailbox,
        name=habit.name,
        year=habit.year,
        filed=habit.filed,
        messages=habit.messages,
        first=habit.first,
        last=habit.last,
        account=account,
    )
