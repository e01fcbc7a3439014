"""What each message teaches, and whether that is the owner's word. Everything that learns or keeps score reads this."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from mailaudit.accounts.labels import Labels
from mailaudit.findings.last_word import corrections
from mailaudit.mishaps.suspects import suspect_mail
from mailaudit.model.suggestion import LEAVE
from mailaudit.store.account import AccountStore
from mailaudit.store.events import Actor
from mailaudit.store.lessons import MessagePlace, Placing

# A message that its owner took out of one topic and put in another, or said was fine, is a considered choice.
CORRECTION_WEIGHT = 3.0
# What mailaudit filed unseen teaches nothing until the owner has had time to object, and then this much.
UNOPPOSED_WEIGHT = 0.5
# A sample of this size stands for the unfiled mail.
MOST_UNFILED = 10_000
_AT_ONCE = 5000


@dataclass(frozen=True, slots=True)
class Lesson:
    labels: dict[int, float] = field(default_factory=dict)  # topics or LEAVE, with their weights
    is_proof: bool = True  # whether the model may be scored on it
    is_unfiled: bool = False  # it lies in an inbox or an archive, and nothing tells where it belongs

    def __bool__(self) -> bool:
        return bool(self.labels) or self.is_unfiled


def lessons_of(store: AccountStore, labels: Labels, messages: Sequence[int] | None, now: float) -> dict[int, Lesson]:
    """Of these messages, or of all. Equal lessons are one object."""
    numbers, lessons, shared = store.lessons.messages() if messages is None else messages, {}, dict[object, Lesson]()
    for start in range(0, len(numbers), _AT_ONCE):
        for message, lesson in _lessons(store, labels, numbers[start : start + _AT_ONCE], now).items():
            lessons[message] = shared.setdefault((*lesson.labels.items(), lesson.is_proof, lesson.is_unfiled), lesson)
    return lessons


def unusual_lessons(store: AccountStore, labels: Labels, now: float) -> dict[int, Lesson]:
    """Of all that may teach something other than the topic where it lies, with only a sample of the unfiled mail."""
    sample = sample_of(store.lessons.lying_in([*labels.archives, *labels.inboxes]), MOST_UNFILED)
    unusual = {*sample, *store.lessons.acted_on(labels.archives), *(message for message, _ in suspect_mail(store, now))}
    lessons, drawn = lessons_of(store, labels, sorted(unusual), now), set(sample)
    return {message: lesson for message, lesson in lessons.items() if message in drawn or not lesson.is_unfiled}


def sample_of(messages: Collection[int], size: int) -> list[int]:
    """In random order. The same messages are drawn each time, so that the sample changes only as the mail does."""
    return sorted(messages, key=lambda number: number * 2654435761 % (1 << 32))[:size]


def _lessons(store: AccountStore, labels: Labels, messages: Collection[int], now: float) -> dict[int, Lesson]:
    label_of, placings = labels.of_folder, defaultdict[int, list[Placing]](list)
    for placing in store.lessons.placings(messages):
        # A move within a topic, as to its archive, does not make mailaudit's choice the owner's.
        if label_of.get(placing.source or 0, -1) != label_of.get(placing.target):
            placings[placing.message].append(placing)
    kept = {
        (message, label_of.get(folder, LEAVE))
        for message, folder in store.lessons.kept([*label_of, *labels.inboxes], messages)
    }
    standings: defaultdict[int, list[MessagePlace]] = defaultdict(list)
    withheld, in_mishaps = suspect_mail(store, now), {member.message for member in store.mishaps.members()}
    for place in store.lessons.standings(messages):
        # It is the accident that teaches nothing. Where the owner had filed it before still does.
        if (place.message, label_of.get(place.folder)) not in kept:
            place = place._replace(folder=withheld.get((place.message, place.folder), place.folder) or 0)
        standings[place.message].append(place)
    taken_back, lessons = corrections(store, labels, list(placings)), {}

    def weight(message: int, label: int) -> float:
        came = [placing for placing in placings.get(message, ()) if label_of.get(placing.target) == label][-1:]
        if (message, label) in kept:
            return CORRECTION_WEIGHT
        if came and came[0].actor == Actor.AUTOMATIC:
            return UNOPPOSED_WEIGHT if now - came[0].at > UNCONFIRMED_SECONDS else 0
        return CORRECTION_WEIGHT if came and label_of.get(came[0].source or 0) and not came[0].in_a_group else 1

    def is_left(place: MessagePlace) -> bool:
        """Deleted from the inbox, or put in an archive while other mail was being filed."""
        if place.has_left:
            return place.folder in labels.inboxes and store.lessons.was_deleted(place.message)
        came = [placing for placing in placings.get(place.message, ()) if placing.target == place.folder][-1:]
        return label_of.get(place.folder) == LEAVE and any(
            not placing.in_a_group and store.lessons.was_passed_over(placing.event, labels.topic_folders)
            for placing in came
        )

    for message, places in standings.items():
        last = placings.get(message, [])[-1:]
        is_proof = message not in in_mishaps and not any(
            placing.actor == Actor.AUTOMATIC or placing.in_a_group for placing in last
        )
        folders = [place.folder for place in places if not place.has_left]
        lies_unfiled = any(folder in labels.inboxes or label_of.get(folder) == LEAVE for folder in folders)
        if filed := sorted({label for folder in folders if (label := label_of.get(folder))}):
            lessons[message] = Lesson({label: much for label in filed if (much := weight(message, label))}, is_proof)
        elif lies_unfiled and (message in taken_back or (message, LEAVE) in kept):
            lessons[message] = Lesson({LEAVE: CORRECTION_WEIGHT}, message not in in_mishaps)
        elif any(map(is_left, places)):
            lessons[message] = Lesson({LEAVE: 1}, is_proof)
        else:
            lessons[message] = Lesson(is_unfiled=lies_unfiled)
    return lessons


# What mailaudit filed by itself teaches once the owner has had this long to object. It never proves anything.
UNCONFIRMED_SECONDS = 14 * 86400
