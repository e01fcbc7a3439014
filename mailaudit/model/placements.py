"""Which messages are filed under which topics."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mailaudit.config import Account
from mailaudit.domain import Envelope, Finding, Folder, Keep, Role, Verdict
from mailaudit.model.folders.roles import Contents, RoleChoice, assign_roles
from mailaudit.model.folders.topics import Topic, group_into_topics

# A message that its owner took out of one topic and put in another, or said was fine, is a considered choice.
CORRECTION_WEIGHT = 3.0
# What mailaudit filed unseen has no vote until the owner has had time to object, and then this much. It proves nothing.
UNOPPOSED_WEIGHT = 0.5


@dataclass(frozen=True)
class Snapshot:
    """An account at one moment. Folders and messages go by the store's numbers."""

    folders: dict[int, Folder]
    successors: dict[int, int]  # for every folder that there has been, the id that it goes by now
    envelopes: dict[int, Envelope]
    locations: list[tuple[int, int]]  # (message, folder), by message
    moved_out: dict[int, int]  # see Contents
    refilings: list[tuple[int, int, int]]  # (message, source, target)
    keeps: Sequence[tuple[int, Keep, Any]]  # (folder, kind, subject)
    held: Container[tuple[int, int]] = ()  # (message, folder): in an open mishap, and so no placement
    unseen: Sequence[tuple[int, int, bool]] = ()  # (message, folder, whether lately): put there by mailaudit's choice


@dataclass(frozen=True)
class FolderWithRole:
    id: int
    path: str
    size: int
    choice: RoleChoice


@dataclass(frozen=True)
class Placements:
    """A placement is one message in one topic."""

    folders: dict[int, FolderWithRole]  # all of them, by id
    topics: list[Topic]
    # By filed message, in the order of the store's numbers:
    numbers: np.ndarray
    envelopes: list[Envelope]
    # By placement:
    messages: np.ndarray
    labels: np.ndarray
    folder_ids: np.ndarray
    weights: np.ndarray  # of its vote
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


def place(snapshot: Snapshot, account: Account) -> Placements:
    envelopes = snapshot.envelopes
    locations = [one for one in snapshot.locations if not envelopes[one[0]].is_digest]
    held = defaultdict(list)
    for number, folder in locations:
        held[folder].append(envelopes[number])
    contents = [Contents(one, held[id_], snapshot.moved_out.get(id_, 0)) for id_, one in snapshot.folders.items()]
    folders = {
        id_: FolderWithRole(id_, one.path, len(held[id_]), choice)
        for (id_, one), choice in zip(snapshot.folders.items(), assign_roles(contents, account), strict=True)
    }
    ids = {folder.path: folder.id for folder in folders.values() if folder.choice.role == Role.TOPIC}
    topics = group_into_topics(ids)
    label_of = {ids[path]: label for label, topic in enumerate(topics) for path in topic.folders}
    filed = {
        (number, label_of[folder]): folder
        for number, folder in locations
        if folder in label_of and (number, folder) not in snapshot.held
    }
    label_of |= {
        folder: label_of[successor] for folder, successor in snapshot.successors.items() if successor in label_of
    }
    kept = {(kind, subject, label_of[folder]) for folder, kind, subject in snapshot.keeps if folder in label_of}
    corrected = {
        (number, label_of[target])
        for number, source, target in snapshot.refilings
        if source in label_of and target in label_of and label_of[source] != label_of[target]
    }
    votes = dict.fromkeys(corrected, CORRECTION_WEIGHT) | {
        (number, label_of[folder]): 0.0 if lately else UNOPPOSED_WEIGHT
        for number, folder, lately in snapshot.unseen
        if folder in label_of
    }
    pairs = np.array(list(filed), np.int64).reshape(-1, 2)
    numbers, messages = np.unique(pairs[:, 0], return_inverse=True)
    confirmed = np.array([(Keep.MESSAGE, envelopes[n].fingerprint, label) in kept for n, label in filed], bool)
    excused = np.array(
        [(Keep.SENDER, envelopes[n].sender or envelopes[n].sender_name, label) in kept for n, label in filed], bool
    )
    kept_pairs = [(label, label_of[other]) for kind, other, label in kept if kind == Keep.PAIR and other in label_of]
    return Placements(
        folders=folders,
        topics=topics,
        numbers=numbers,
        envelopes=[envelopes[number] for number in numbers.tolist()],
        messages=messages,
        labels=pairs[:, 1],
        folder_ids=np.array(list(filed.values()), np.int64),
        weights=np.where(confirmed, CORRECTION_WEIGHT, np.array([votes.get(pair, 1.0) for pair in filed])),
        kept=confirmed | excused,
        label_of=label_of,
        kept_pairs=kept_pairs + [(b, a) for a, b in kept_pairs],
    )
