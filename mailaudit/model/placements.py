"""Which messages are filed under which topics."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from mailaudit.config import Account, Role
from mailaudit.folders.folder import Folder
from mailaudit.folders.roles import RoleChoice
from mailaudit.folders.topics import Topic, group_into_topics
from mailaudit.mail.message import Envelope
from mailaudit.model.roles import Contents, assign_roles
from mailaudit.model.ties import Traits
from mailaudit.model.traits import hashed


class Envelopes(Protocol):
    """They are read when they are asked for."""

    def __getitem__(self, at: int) -> Envelope: ...

    def __iter__(self) -> Iterator[Envelope]: ...


@dataclass(frozen=True)
class Snapshot:
    """An account at one moment. Folders and messages go by the store's numbers."""

    folders: dict[int, Folder]
    successors: dict[int, int]  # for every folder that there has been, the id that it goes by now
    locations: np.ndarray  # (message, folder) rows, by message
    traits: Traits  # of the messages that have a location, in order
    moved_out: dict[int, int]  # see Contents
    kept_messages: Sequence[tuple[int, int]]  # these three are (folder, what is fine there)
    kept_senders: Sequence[tuple[int, str]]
    kept_pairs: Sequence[tuple[int, int]]
    in_mishaps: Sequence[tuple[int, int]] = ()  # (message, folder): in an open mishap, and so no placement


@dataclass(frozen=True)
class PlacedFolder:
    id: int
    path: str
    size: int
    choice: RoleChoice


@dataclass(frozen=True)
class Placements:
    """A placement is one message in one topic."""

    folders: dict[int, PlacedFolder]  # all of them, by id
    topics: list[Topic]
    # By filed message, in the order of the store's numbers:
    numbers: np.ndarray
    envelopes: Envelopes
    traits: Traits
    # By placement:
    messages: np.ndarray
    labels: np.ndarray
    folder_ids: np.ndarray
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
        return _joined(self.numbers[self.messages], self.folder_ids)

    @cached_property
    def first_placements(self) -> np.ndarray:
        """By message."""
        return np.unique(self.messages, return_index=True)[1]

    def path(self, placement: int) -> str:
        return self.folders[self.folder_ids[placement]].path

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


def place(snapshot: Snapshot, account: Account, envelopes_of: Callable[[np.ndarray], Envelopes]) -> Placements:
    known, rows = np.unique(snapshot.locations[:, 0], return_inverse=True)
    is_mail = ~snapshot.traits.rows["is_digest"][rows]
    rows, folder_ids = rows[is_mail], snapshot.locations[is_mail, 1]
    folders = _with_roles(snapshot, account, rows, folder_ids)
    ids = {folder.path: folder.id for folder in folders.values() if folder.choice.role == Role.TOPIC}
    topics = group_into_topics(ids)
    label_of = {ids[path]: label for label, topic in enumerate(topics) for path in topic.folders}

    by_folder = np.full(max(folders, default=0) + folder_ids.max(initial=0) + 1, -1)
    by_folder[list(label_of)] = list(label_of.values())
    filed = np.flatnonzero((by_folder[folder_ids] >= 0) & ~_among(known[rows], folder_ids, snapshot.in_mishaps))
    # Of a message's folders in one topic, the last stands for them all.
    last = np.unique(_joined(rows, by_folder[folder_ids])[filed][::-1], return_index=True)[1]
    filed = np.sort(filed[::-1][last])
    rows, folder_ids, labels = rows[filed], folder_ids[filed], by_folder[folder_ids[filed]]

    label_of |= {folder: label_of[now] for folder, now in snapshot.successors.items() if now in label_of}
    kept = ((number, label_of[folder]) for folder, number in snapshot.kept_messages if folder in label_of)
    confirmed = _among(known[rows], labels, kept)
    senders = ((hashed(who) >> 24, label_of[folder]) for folder, who in snapshot.kept_senders if folder in label_of)
    kept_pairs = [(label_of[a], label_of[b]) for a, b in snapshot.kept_pairs if a in label_of and b in label_of]
    used, messages = np.unique(rows, return_inverse=True)
    return Placements(
        folders=folders,
        topics=topics,
        numbers=known[used],
        envelopes=envelopes_of(known[used]),
        traits=snapshot.traits[used],
        messages=messages,
        labels=labels,
        folder_ids=folder_ids,
        kept=confirmed | _among(snapshot.traits.rows["author"][rows] >> 24, labels, senders),
        label_of=label_of,
        kept_pairs=kept_pairs + [(b, a) for a, b in kept_pairs],
    )


def _with_roles(
    snapshot: Snapshot, account: Account, rows: np.ndarray, folder_ids: np.ndarray
) -> dict[int, PlacedFolder]:
    order = np.argsort(folder_ids, kind="stable")
    mail, ids = snapshot.traits.rows.take(rows[order]), folder_ids[order]
    contents = {
        id_: Contents(item, mail[slice(*ids.searchsorted([id_, id_ + 1]))], snapshot.moved_out.get(id_, 0))
        for id_, item in snapshot.folders.items()
    }
    return {
        id_: PlacedFolder(id_, contents_of_folder.folder.path, len(contents_of_folder.mail), choice)
        for (id_, contents_of_folder), choice in zip(
            contents.items(), assign_roles(list(contents.values()), account), strict=True
        )
    }


def _joined(firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return (firsts << 24) + seconds


def _among(firsts: np.ndarray, seconds: np.ndarray, pairs: Iterable[tuple[int, int]]) -> np.ndarray:
    return np.isin(_joined(firsts, seconds), _joined(*np.array(list(pairs), np.int64).reshape(-1, 2).T))
