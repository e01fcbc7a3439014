"""What became of each sender's and list's mail, and the habits that a server's filter could take over."""

import logging
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.workspace import Workspace
from mailaudit.errors import FolderError
from mailaudit.folders.names import system_use
from mailaudit.learning.lessons import lessons_of
from mailaudit.mail.message import Envelope
from mailaudit.mail.reader import read_message
from mailaudit.mishaps.suspects import suspect_mail
from mailaudit.model.suggestion import LEAVE
from mailaudit.plans.stays import NEW_SECONDS
from mailaudit.rules.habits import DAY, Fate, FilingRule, Habit, find_habits, likely_owner
from mailaudit.sources.base import decode_folder_name
from mailaudit.store.account import AccountStore
from mailaudit.sync.exclusion import with_renamed_exclusions
from mailaudit.sync.records import LastSync
from mailaudit.sync.run import is_fetched
from mailaudit.sync.trash import trash_among
from mailaudit.views.row import as_datetime

log = logging.getLogger(__name__)

# Of the trash, and of the junk folder, so many of the newest messages are looked at.
MOST_THROWN_AWAY = 5000


@dataclass(frozen=True)
class Spelling:
    """How the server names the folders of mail on disk, which the disk does not tell."""

    prefix: str = ""
    separator: str = "/"

    def of(self, path: str) -> str:
        return self.prefix + path.replace("/", self.separator).removeprefix(self.prefix)


def filing_rules(work: Workspace, spelling: Spelling) -> list[FilingRule]:
    """The longest record first. The caller has synced."""
    thrown_away, now = list(_thrown_away(work)), work.clock()
    with work.store() as store, store.locked():
        labels, folders = Labels.read(store, work.account), [folder.folder for folder in store.folders.present()]
        fates, sent = _fates(store, labels, now)
    known = {_identity(fate.envelope) for fate in fates}
    fates += (Fate(_date(envelope, now), envelope, {}) for envelope in thrown_away if _identity(envelope) not in known)
    own = {envelope.sender for envelope in sent} or likely_owner(fate.envelope for fate in fates)
    names = {
        folder.path: spelling.of(folder.path) if work.account.mailbox else decode_folder_name(folder.name)
        for folder in folders
    }
    habits = find_habits(fates, labels.topics, own | {work.account.user.lower()}, now)
    return [_row(habit, work.name, names[habit.folder]) for habit in habits]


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


def _row(habit: Habit, account: str, mailbox: str) -> FilingRule:
    return {
        "account": account,
        "kind": "list" if habit.is_list else "sender",
        "what": habit.origin,
        "name": habit.name,
        "folder": habit.folder,
        "mailbox": mailbox,
        "year": habit.year,
        "filed": habit.filed,
        "messages": habit.messages,
        "first": as_datetime(habit.first),
        "last": as_datetime(habit.last),
    }
