"""What each message teaches. Not every placement is evidence."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from mailaudit.config import Account
from mailaudit.domain import Actor, Role
from mailaudit.model.folders.roles import Contents, assign_roles
from mailaudit.model.folders.topics import Topic, group_into_topics
from mailaudit.model.live.ledger import LEAVE
from mailaudit.model.placements import CORRECTION_WEIGHT
from mailaudit.store.account import AccountStore
from mailaudit.store.lessons import Standing

# Mail that is still in the inbox after this long has been left there.
LEFT_AFTER_SECONDS = 7 * 86400
# What mailaudit filed by itself teaches once the owner has had this long to object. It never proves anything.
UNCONFIRMED_SECONDS = 14 * 86400


@dataclass(frozen=True)
class Labels:
    """A topic's label is the lowest id of its folders, so it outlasts a rename."""

    of_folder: dict[int, int]  # LEAVE for an archive; also for former folders
    topics: dict[int, Topic]
    inboxes: frozenset[int]

    @classmethod
    def read(cls, store: AccountStore, account: Account) -> "Labels":
        present, by_mail = store.folders.present(), store.notes.get("roles by mail", {})
        named = assign_roles([Contents(one.folder) for one in present], account)
        roles = {
            one.id: choice.role
            if account.role_of(one.folder.path) or choice.role != Role.TOPIC
            else by_mail.get(str(one.id), Role.TOPIC)
            for one, choice in zip(present, named, strict=True)
        }
        ids = {one.folder.path: one.id for one in present if roles[one.id] == Role.TOPIC}
        topics = {min(ids[path] for path in topic.folders): topic for topic in group_into_topics(ids)}
        labels = {ids[path]: label for label, topic in topics.items() for path in topic.folders}
        labels |= {id_: LEAVE for id_, role in roles.items() if role == Role.TIME}
        labels |= {id_: labels[now] for id_, now in store.folders.successors().items() if now in labels}
        return cls(labels, topics, frozenset(id_ for id_, role in roles.items() if role == Role.INBOX))


@dataclass(slots=True)
class Lesson:
    sent: float
    labels: dict[int, float] = field(default_factory=dict)  # with their weights; none if it teaches only its thread
    is_proof: bool = True  # whether the model may be scored on it


def lessons_of(store: AccountStore, labels: Labels, messages: Collection[int] | None, now: float) -> dict[int, Lesson]:
    """Of these messages, or of all."""
    label_of, considered = labels.of_folder, set()
    came: dict[tuple[int, int], tuple[str, float]] = {}
    for message, source, target, actor, at in store.lessons.placings(messages):
        label = label_of.get(target, -target)
        came[message, label] = (actor, at)
        if actor != Actor.AUTOMATIC and label_of.get(source or 0, LEAVE) not in (LEAVE, label):
            considered.add((message, label))
    kept = {(message, label_of[folder]) for message, folder in store.lessons.kept(label_of, messages)}
    considered |= kept
    standings: defaultdict[int, list[Standing]] = defaultdict(list)
    for one in store.lessons.standings(messages):
        standings[one.message].append(one)

    def is_left(one: Standing) -> bool:
        if one.folder not in labels.inboxes:
            return not one.has_left and label_of.get(one.folder) == LEAVE
        arrived = came.get((one.message, -one.folder), ("", 0.0))[1]
        return one.has_left or now - max(one.sent or now, arrived) > LEFT_AFTER_SECONDS

    lessons = {}
    for message, places in standings.items():
        lesson = lessons[message] = Lesson(places[0].sent or now)
        filed = {label_of[one.folder] for one in places if not one.has_left and label_of.get(one.folder)}
        for label in sorted(filed):
            actor, at = came.get((message, label), ("", 0.0))
            if actor == Actor.AUTOMATIC:
                lesson.is_proof = False
            if actor != Actor.AUTOMATIC or (message, label) in kept or now - at > UNCONFIRMED_SECONDS:
                lesson.labels[label] = CORRECTION_WEIGHT if (message, label) in considered else 1.0
        if not filed and any(map(is_left, places)):
            lesson.labels[LEAVE] = 1.0
    return lessons
