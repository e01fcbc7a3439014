"""Which messages are filed under which topics."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mailaudit.config import Account
from mailaudit.detect.roles import Casting, Contents, cast_all
from mailaudit.detect.topics import Topic, group_into_topics
from mailaudit.domain import DIGEST_DOMAIN, Envelope, Finding, Keep, Role, Verdict
from mailaudit.store.account import AccountStore

# A message that its owner took out of one topic and put in another, or said was fine, is a considered choice.
CORRECTION_WEIGHT = 3.0


@dataclass(frozen=True)
class CastFolder:
    id: int
    path: str
    size: int
    casting: Casting


@dataclass(frozen=True)
class Filing:
    """A placement is one message in one topic."""

    folders: dict[int, CastFolder]  # all of them, by id
    topics: list[Topic]
    # By filed message, in the order of the store's numbers:
    numbers: np.ndarray
    envelopes: list[Envelope]
    # By placement:
    messages: np.ndarray
    labels: np.ndarray
    folder_ids: np.ndarray
    weights: np.ndarray
    kept: np.ndarray  # the user has said that it is fine there
    label_of: dict[int, int]  # by folder id, former ones too
    kept_pairs: list[tuple[int, int]]  # topics between which nothing is to be reported

    @cached_property
    def shared(self) -> np.ndarray:
        """By placement: whether the message is in several topics, and so right in all of them."""
        return np.bincount(self.messages)[self.messages] > 1

    @cached_property
    def keys(self) -> np.ndarray:
        """By placement: a number that stays the same for as long as the message stays in its folder."""
        return (self.numbers[self.messages] << 24) + self.folder_ids

    @cached_property
    def first_placements(self) -> np.ndarray:
        """By message."""
        return np.unique(self.messages, return_index=True)[1]

    def path(self, placement: int) -> str:
        return self.folders[self.folder_ids[placement]].path

    def unjudged(self) -> list[Finding]:
        """By message."""
        places = zip(self.envelopes, self.first_placements.tolist(), strict=True)
        return [Finding(envelope, self.path(at), Verdict.OK, None, -1.0, 0.0) for envelope, at in places]

    def obstacle(self) -> str:
        """Why this cannot be audited, if so."""
        if not any(folder.size for folder in self.folders.values()):
            return "There is no mail in this mailbox, so there is nothing to report."
        used = np.unique(self.labels)
        if len(used) == 0:
            return "No mail is filed in a topic folder (`mailaudit folders` shows why), so there is nothing to report."
        if len(used) == 1:
            return (
                f"All filed mail is in one folder, {self.topics[used[0]].name}, so there is nothing to compare it with."
            )
        return ""


def load_filing(store: AccountStore, account: Account) -> Filing:
    with store.transaction(write=False):
        stored, placements = store.mirror.folders(), store.mirror.placements()
        moved_out, refilings = store.mirror.moved_out(), store.mirror.refilings()
        heirs, keeps = store.mirror.heirs(), store.answers.keeps()
        every_number = list(dict.fromkeys(number for number, _ in placements))
        envelopes = dict(zip(every_number, store.messages.envelopes(every_number), strict=True))
    placements = [place for place in placements if not envelopes[place[0]].message_id.endswith(DIGEST_DOMAIN)]
    held = defaultdict(list)
    for number, folder in placements:
        held[folder].append(envelopes[number])
    castings = cast_all([Contents(one.folder, held[one.id], moved_out.get(one.id, 0)) for one in stored], account)
    folders = {
        one.id: CastFolder(one.id, one.folder.path, len(held[one.id]), casting)
        for one, casting in zip(stored, castings, strict=True)
    }
    ids = {folder.path: folder.id for folder in folders.values() if folder.casting.role == Role.TOPIC}
    topics = group_into_topics(ids)
    label_of = {ids[path]: label for label, topic in enumerate(topics) for path in topic.folders}
    filed = {(number, label_of[folder]): folder for number, folder in placements if folder in label_of}
    label_of |= {folder: label_of[heir] for folder, heir in heirs.items() if heir in label_of}
    kept = {(kind, subject, label_of[folder]) for folder, kind, subject in keeps if folder in label_of}
    corrected = {
        (number, label_of[target])
        for number, source, target in refilings
        if source in label_of and target in label_of and label_of[source] != label_of[target]
    }
    pairs = np.array(list(filed), np.int64).reshape(-1, 2)
    numbers, messages = np.unique(pairs[:, 0], return_inverse=True)
    confirmed = np.array([(Keep.MESSAGE, envelopes[n].fingerprint, label) in kept for n, label in filed], bool)
    excused = np.array(
        [(Keep.SENDER, envelopes[n].sender or envelopes[n].sender_name, label) in kept for n, label in filed], bool
    )
    kept_pairs = [(label, label_of[other]) for kind, other, label in kept if kind == Keep.PAIR and other in label_of]
    return Filing(
        folders=folders,
        topics=topics,
        numbers=numbers,
        envelopes=[envelopes[number] for number in numbers.tolist()],
        messages=messages,
        labels=pairs[:, 1],
        folder_ids=np.array(list(filed.values()), np.int64),
        weights=np.where(confirmed | np.array([pair in corrected for pair in filed], bool), CORRECTION_WEIGHT, 1),
        kept=confirmed | excused,
        label_of=label_of,
        kept_pairs=kept_pairs + [(b, a) for a, b in kept_pairs],
    )
