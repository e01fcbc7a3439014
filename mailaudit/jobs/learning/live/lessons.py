"""What each message teaches. Not every placement is evidence."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

from mailaudit.domain import UNCONFIRMED_SECONDS, Actor
from mailaudit.jobs.answers.last_word import corrections
from mailaudit.jobs.labels import Labels
from mailaudit.jobs.mishaps.held import held
from mailaudit.model.live.ledger import LEAVE
from mailaudit.model.placements import CORRECTION_WEIGHT
from mailaudit.store.account import AccountStore
from mailaudit.store.lessons import Standing

# Mail that is still in the inbox after this long has been left there.
LEFT_AFTER_SECONDS = 7 * 86400
_AT_ONCE = 5000


@dataclass(slots=True)
class Lesson:
    sent: float
    labels: dict[int, float] = field(default_factory=dict)  # with their weights; none if it teaches only its thread
    is_proof: bool = True  # whether the model may be scored on it


def lessons_of(store: AccountStore, labels: Labels, messages: Sequence[int] | None, now: float) -> dict[int, Lesson]:
    """Of these messages, or of all. Lessons with equal labels share them."""
    lessons: dict[int, Lesson] = {}
    shared: dict[tuple[tuple[int, float], ...], dict[int, float]] = {}
    for block in in_blocks(store.lessons.messages() if messages is None else messages):
        for message, lesson in _lessons(store, labels, block, now).items():
            lesson.labels = shared.setdefault(tuple(lesson.labels.items()), lesson.labels)
            lessons[message] = lesson
    return lessons


def in_blocks(messages: Sequence[int]) -> Iterator[Sequence[int]]:
    return (messages[start : start + _AT_ONCE] for start in range(0, len(messages), _AT_ONCE))


def _lessons(store: AccountStore, labels: Labels, messages: Collection[int], now: float) -> dict[int, Lesson]:
    label_of, considered = labels.of_folder, set()
    came: dict[tuple[int, int], tuple[str, float]] = {}
    unproven: set[int] = set()
    for message, source, target, actor, in_a_group, at in store.lessons.placings(messages):
        label = label_of.get(target, -target)
        # A move within a topic, as to its archive, does not make mailaudit's choice the owner's.
        if label_of.get(source or 0) == label:
            continue
        came[message, label] = (actor, at)
        if actor == Actor.AUTOMATIC or in_a_group:
            unproven.add(message)
            continue
        unproven.discard(message)
        if label_of.get(source or 0, LEAVE) not in (LEAVE, label):
            considered.add((message, label))
    kept = {(message, label_of[folder]) for message, folder in store.lessons.kept(label_of, messages)}
    considered |= kept
    told_to_leave = {message for message, _ in store.lessons.kept(labels.inboxes, messages)}
    standings: defaultdict[int, list[Standing]] = defaultdict(list)
    withheld, in_mishaps = held(store, now), {one.message for one in store.mishaps.members()}
    for one in store.lessons.standings(messages):
        # It is the accident that teaches nothing. Where the owner had filed it before still does.
        folder = (
            one.folder
            if (one.message, label_of.get(one.folder)) in kept
            else withheld.get((one.message, one.folder), one.folder)
        )
        standings[one.message].append(one if folder == one.folder else one._replace(folder=folder or 0))

    taken_back, lull = corrections(store, labels, messages), store.notes.get("lull before the first sync", 0)

    def is_left(one: Standing) -> bool:
        if one.folder not in labels.inboxes:
            return not one.has_left and label_of.get(one.folder) == LEAVE
        # Of mail from before the first sync only the date is known, and a mailbox's newest mail may be long past.
        arrived = came.get((one.message, -one.folder), ("", (one.sent or now) + lull))[1]
        is_said = one.message in taken_back or one.message in told_to_leave
        return one.has_left or is_said or now - max(one.sent or now, arrived) > LEFT_AFTER_SECONDS

    lessons = {}
    for message, places in standings.items():
        lesson = lessons[message] = Lesson(
            places[0].sent or now, is_proof=message not in in_mishaps and message not in unproven
        )
        filed = {label_of[one.folder] for one in places if not one.has_left and label_of.get(one.folder)}
        for label in sorted(filed):
            actor, at = came.get((message, label), ("", 0.0))
            if actor != Actor.AUTOMATIC or (message, label) in kept or now - at > UNCONFIRMED_SECONDS:
                lesson.labels[label] = CORRECTION_WEIGHT if (message, label) in considered else 1.0
        if not filed and any(map(is_left, places)):
            lesson.labels[LEAVE] = CORRECTION_WEIGHT if message in taken_back else 1.0
    return lessons
