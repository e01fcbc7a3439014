"""Which folders are one topic, read without reading their mail."""

from dataclasses import dataclass

from mailaudit.accounts.records import RolesByMail
from mailaudit.config import Account, Role
from mailaudit.folders.roles import role_by_name
from mailaudit.folders.topics import Topic, group_into_topics
from mailaudit.model.suggestion import LEAVE
from mailaudit.store.account import AccountStore
from mailaudit.store.folders import StoredFolder


@dataclass(frozen=True)
class Labels:
    """A topic's label is the lowest id of its folders, so it outlasts a rename."""

    of_folder: dict[int, int]  # LEAVE for an archive; also for former folders
    topics: dict[int, Topic]
    inboxes: frozenset[int]

    @property
    def archives(self) -> list[int]:
        return [folder for folder, label in self.of_folder.items() if label == LEAVE]

    @property
    def topic_folders(self) -> list[int]:
        return [folder for folder, label in self.of_folder.items() if label != LEAVE]

    @classmethod
    def read(cls, store: AccountStore, account: Account) -> "Labels":
        present, by_mail = store.folders.present(), store.records.get(RolesByMail).roles
        roles = {
            folder.id: choice.role
            if (choice := role_by_name(folder.folder, account))
            else by_mail.get(folder.id, Role.TOPIC)
            for folder in present
        }
        ids = {folder.folder.path: folder.id for folder in present if roles[folder.id] == Role.TOPIC}
        topics = {min(ids[path] for path in topic.folders): topic for topic in group_into_topics(ids)}
        labels = {ids[path]: label for label, topic in topics.items() for path in topic.folders}
        labels |= {id_: LEAVE for id_, role in roles.items() if role == Role.TIME}
        labels |= {id_: labels[now] for id_, now in store.folders.successors().items() if now in labels}
        return cls(labels, topics, frozenset(id_ for id_, role in roles.items() if role == Role.INBOX))


def inbox_of(store: AccountStore, labels: Labels) -> StoredFolder | None:
    """What is sorted unless a folder is named. A topic that is the only folder, as a lone mbox is, stands in for it."""
    present = store.folders.present()
    if len(present) == 1 and present[0].id in labels.topic_folders:
        return present[0]
    inboxes = (folder for folder in present if folder.id in labels.inboxes)
    return min(inboxes, key=lambda inbox: len(inbox.folder.path), default=None)


WORTH_ORGANISING = 30


def needs_folders(store: AccountStore, account: Account) -> bool:
    """Whether there is a heap of mail, and at most one topic that holds any."""
    labels = Labels.read(store, account)
    used = (
        label
        for folder in store.folders.present()
        if (label := labels.of_folder.get(folder.id)) and store.mirror.holds_any(folder.id)
    )
    return len(set(used)) < 2 and store.mirror.message_count() >= WORTH_ORGANISING
