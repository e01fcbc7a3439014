"""The senders and lists whose mail always goes to one folder."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from heapq import nlargest
from typing import NamedTuple

from mailaudit.folders.names import split_period
from mailaudit.folders.topics import Topic
from mailaudit.mail.message import Envelope
from mailaudit.mail.subjects import bare_subject, is_reply

DAY = 86400
# The record is the last year of a sender's mail, but at least so many messages.
RECORD_DAYS, SHORTEST_RECORD = 365, 100
# So much of the record is in the folder, and all of its latest messages are.
ALWAYS, LATEST = 0.98, 10
# It takes mail on so many days, or with so many subjects.
DAYS, SUBJECTS = 10, 20
# Whoever replies or forwards more often is a correspondent, whose next matter may belong elsewhere.
MOST_REPLIES = 0.15
# A sender has gone quiet after so many of its usual pauses, within these bounds.
PAUSES, QUIET_DAYS = 4, (30, 400)
# So many of an account's newest dates may be wrong, but at most one in 50.
WRONG_DATES = 10


class Fate(NamedTuple):
    """What became of one message."""

    sent: float  # 0 if that is not known
    envelope: Envelope
    topics: Mapping[int, str] | None  # its folder in each; empty if it went anywhere else, None if that is still open
    is_proof: bool = True  # if not, it can only speak against a habit


@dataclass(frozen=True)
class Habit:
    origin: str
    is_list: bool
    name: str  # a sender's, as it last gave it
    folder: str
    year: int | None  # for a folder with a year in its name: the habit holds only for mail of this year
    filed: int
    messages: int
    first: float
    last: float


def find_habits(fates: Sequence[Fate], topics: Mapping[int, Topic], own: Collection[str], now: float) -> list[Habit]:
    """The longest record first. Mail of a list counts for the list, and not for whoever wrote it."""
    by_origin: dict[tuple[str, bool], list[Fate]] = {}
    for fate in sorted(fates, key=lambda fate: -fate.sent):
        if fate.envelope.list_id or (fate.envelope.sender and fate.envelope.sender not in own):
            by_origin.setdefault((fate.envelope.origin, bool(fate.envelope.list_id)), []).append(fate)
    present = _present(fates, now)
    found = (_habit(mail, topics, present) for mail in by_origin.values() if len(mail) >= DAYS)
    return sorted(filter(None, found), key=lambda habit: (-habit.filed, habit.origin))


def likely_owner(mail: Iterable[Envelope]) -> set[str]:
    """For an account without sent mail: the address that others write to most."""
    written_to = Counter(
        to for envelope in mail if not envelope.list_id for to in envelope.recipients if to != envelope.sender
    )
    return {address for address, _ in written_to.most_common(1)}


def _present(fates: Sequence[Fate], now: float) -> float:
    """An account that gets no more mail, like an old copy on disk, is judged as of its end."""
    end = min(nlargest(1 + min(WRONG_DATES, len(fates) // 50), (fate.sent for fate in fates)), default=now)
    return now if now - end < QUIET_DAYS[0] * DAY else end


def _habit(mail: Sequence[Fate], topics: Mapping[int, Topic], present: float) -> Habit | None:
    """mail: of one sender or list, the newest first."""
    settled = [envelope for envelope in mail if envelope.topics is not None]
    shares = Counter(label for fate in settled[:LATEST] for label in fate.topics or ())
    if not shares or _has_gone_quiet(mail, present):
        return None
    label = min(shares, key=lambda label: (-shares[label], label))
    counted = [fate for fate in settled if fate.is_proof or label not in (fate.topics or ())]
    record = [
        fate
        for at, fate in enumerate(counted)
        if at < SHORTEST_RECORD or counted[0].sent - fate.sent < RECORD_DAYS * DAY
    ]
    filed = [(trace, trace.topics[label]) for trace in record if trace.topics and label in trace.topics]
    proof = [fate for fate, _ in filed]
    if len(proof) < ALWAYS * len(record) or proof[:LATEST] != record[:LATEST] or not _is_enough(proof):
        return None
    if not (target := _target(topics[label], [(fate.sent, folder) for fate, folder in filed], present)):
        return None
    latest, dates = proof[0].envelope, [trace.sent for trace in record if trace.sent] or [present]
    name = "" if latest.list_id else latest.sender_name
    return Habit(latest.origin, bool(latest.list_id), name, *target, len(proof), len(record), dates[-1], dates[0])


def _has_gone_quiet(mail: Sequence[Fate], present: float) -> bool:
    days = list(dict.fromkeys(envelope.sent // DAY for envelope in mail if envelope.sent))[:DAYS] or [0]
    usual_pause = (days[0] - days[-1]) / max(1, len(days) - 1)
    return present // DAY - days[0] > min(max(PAUSES * usual_pause, QUIET_DAYS[0]), QUIET_DAYS[1])


def _is_enough(proof: Sequence[Fate]) -> bool:
    subjects = [fate.envelope.subject for fate in proof]
    if len({fate.sent // DAY for fate in proof}) < DAYS and len(set(map(bare_subject, subjects))) < SUBJECTS:
        return False
    return bool(proof[0].envelope.list_id) or sum(map(is_reply, subjects)) <= MOST_REPLIES * len(proof)


def _target(topic: Topic, filed: Sequence[tuple[float, str]], present: float) -> tuple[str, int | None] | None:
    """The topic's folder for new mail, and the year for which that holds. None if it is still to be made."""
    folder, year = filed[0][1], _year(present)
    if not _years_of(folder):
        return folder, None
    this_year = {path for sent, path in filed if _year(sent) >= year}
    this_year = this_year or {path for path in topic.folders if year in _years_of(path)}
    # Folders by month or quarter would need a new script every few weeks.
    dated = [years for years in map(_years_of, topic.folders) if years]
    return (this_year.pop(), year) if len(this_year) == 1 and len(set(dated)) == len(dated) else None


def _years_of(path: str) -> tuple[int, ...]:
    return split_period(path)[1]


def _year(moment: float) -> int:
    return datetime.fromtimestamp(moment, UTC).year
