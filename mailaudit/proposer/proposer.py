"""The proposals for one heap."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain

from mailaudit.mail.message import Message
from mailaudit.progress import no_progress
from mailaudit.proposer.grouping import HeapReader, by_likeness, spread
from mailaudit.proposer.kinds import Kind, Mark, is_mail_provider, is_own_affair
from mailaudit.proposer.marking import by_kind
from mailaudit.proposer.naming import Naming, last_resorts, name_of_kind, namings_of_cluster, namings_of_kinds
from mailaudit.proposer.phrases import Phrases
from mailaudit.proposer.tree import Tree, is_for_newsletters

MOST_FOLDERS, MOST_PARTS = 30, 8
LARGEST_PART = 0.85
# A new folder takes at least this many messages, and this share of the heap.
FEWEST, LEAST_SHARE = 5, 0.002
# One sender's newsletter gets a folder of its own from this many, and this share.
FEWEST_ISSUES, LEAST_SHARE_OF_ISSUES = 10, 0.01
# From this confidence a message goes to a folder that exists: by itself, and along with its group.
BELONGS_FROM, NEAR_FROM = 0.8, 0.5
# With this share of a group in a folder that exists, the group is that folder's.
TAKES_THE_GROUP = 0.5
_READ_FOR_A_NAME = 300
_BELONGS = "Like the mail that is already there."

# By message: the likeliest of the folders that exist, and the confidence.
Guesses = Mapping[int, tuple[str, float]]


@dataclass
class ProposedGroup:
    path: str
    why: str
    numbers: list[int]


class Proposer:
    def __init__(self, reader: HeapReader, heap: Sequence[int], guesses: Guesses, tree: Tree) -> None:
        self._reader, self._heap, self._tree = reader, heap, tree
        self._filed = tree.topics | {path for path, _ in guesses.values()}
        self._belongs, self._near = (
            {number: path for number, (path, confidence) in guesses.items() if confidence >= bar}
            for bar in (BELONGS_FROM, NEAR_FROM)
        )
        self._fewest = max(FEWEST, round(LEAST_SHARE * len(heap)), min(10, len(heap) // 60))
        self._groups: dict[str, ProposedGroup] = {}

    def propose(self) -> list[ProposedGroup]:
        """At most so many new folders, and any that exist, in the order of a folder list."""
        most = MOST_PARTS if self._tree.within else MOST_FOLDERS
        marked, owner = by_kind(self._reader, self._heap)
        for mark, numbers in self._worth_a_folder(marked, most * 2 // 3).items():
            if self._is_the_whole(numbers):
                continue
            mail = list(self._reader.read(spread(numbers, _READ_FOR_A_NAME)))
            if not self._add(numbers, [name_of_kind(mark, mail)]):
                self._add(numbers, [name_of_kind(Mark(mark.kind), mail)])
        taken = {number for group in self._groups.values() for number in group.numbers}
        self._add_clusters([number for number in self._heap if number not in taken], owner, most)
        for number, path in self._belongs.items():
            self._groups.setdefault(path.casefold(), ProposedGroup(path, _BELONGS, [])).numbers.append(number)
        self._spare_own_affairs()
        new = sorted(
            (group for group in self._groups.values() if group.path not in self._filed),
            key=lambda group: -len(group.numbers),
        )
        old = [group for group in self._groups.values() if group.path in self._filed]
        return sorted(old + new[:most], key=lambda group: group.path.casefold().split("/"))

    def _spare_own_affairs(self) -> None:
        """Likeness, too, would take a bill to its sender's newsletters, where nobody looks."""
        for name, group in list(self._groups.items()):
            if is_for_newsletters(group.path):
                mail = zip(group.numbers, self._reader.read(group.numbers), strict=True)
                group.numbers = [number for number, message in mail if not is_own_affair(message)]
                if not group.numbers:
                    del self._groups[name]

    def _worth_a_folder(self, marked: Mapping[Mark, list[int]], most: int) -> dict[Mark, list[int]]:
        """Sources that are too small for a folder each share their kind's."""
        for_issues = max(FEWEST_ISSUES, LEAST_SHARE_OF_ISSUES * len(self._heap))
        largest = sorted(marked, key=lambda mark: -len(marked[mark]))[: max(most - 3, 3)]
        pooled: defaultdict[Mark, list[int]] = defaultdict(list)
        for mark, numbers in marked.items():
            is_large = (
                mark in largest
                and not is_mail_provider(mark.source)
                and len(numbers) >= (self._fewest if mark.kind == Kind.LISTS else for_issues)
            )
            pooled[mark if is_large or self._home_of(numbers) else Mark(mark.kind)] += numbers
        return pooled

    def _add_clusters(self, numbers: Sequence[int], owner: str, most: int) -> None:
        room = most - len(self._groups.keys() - map(str.casefold, self._filed))
        clustered = by_likeness(self._reader, numbers, self._fewest, max(room, 1) + len(set(self._belongs.values())))
        sample, rows = list(clustered.sample.values()), {number: at for at, number in enumerate(clustered.sample)}
        phrases = Phrases(sample, owner)
        for group in sorted(clustered.groups, key=len, reverse=True):
            members = [rows[number] for number in group if number in rows and number not in self._belongs]
            mail = [sample[at] for at in members]
            if not self._is_the_whole(group):
                self._add(group, namings_of_cluster(mail, phrases.of(members), owner) if members else [])

    def _is_the_whole(self, numbers: Sequence[int]) -> bool:
        """Of a folder that is being split."""
        return bool(self._tree.within) and len(numbers) > LARGEST_PART * len(self._heap)

    def _add(self, numbers: Sequence[int], namings: Sequence[Naming]) -> bool:
        """Under the first name that will do. Groups of one name are one folder."""
        free = [number for number in numbers if number not in self._belongs]
        if home := self._home_of(numbers):
            self._belongs |= {number: home for number in free if self._near.get(number) == home}
            return True
        beside = _majority(self._near, free, TAKES_THE_GROUP)
        for naming in namings:
            path = self._tree.path_for(naming, beside)
            # A firm's other mail is not to be lost among its newsletters.
            may_be_news = self._tree.within or Kind.NEWSLETTERS in (naming.parent, naming.name)
            if not path or (is_for_newsletters(path) and not may_be_news):
                continue
            if free and (len(free) >= self._fewest or path in self._filed):
                self._tree.add(path)
                self._groups.setdefault(path.casefold(), ProposedGroup(path, naming.why, [])).numbers.extend(free)
                return True
        return False

    def _home_of(self, numbers: Sequence[int]) -> str:
        return _majority(self._belongs, numbers, TAKES_THE_GROUP)


def name_groups(
    groups: Sequence[Sequence[Message]], others: Sequence[Message], tree: Tree, *, insist: bool = True
) -> Iterator[tuple[str, tuple[str, ...], Sequence[Message]]]:
    """For groups that were found elsewhere: a new path, the phrases, and the group. others: a sample of other mail.

    insist: where no name accounts for most of a group, take that of its main sender or firm.
    """
    everything, tree, start, taken = [*chain.from_iterable(groups), *others], deepcopy(tree), 0, set(tree.topics)
    reader = HeapReader(lambda numbers: map(everything.__getitem__, numbers), no_progress)
    marked, owner = by_kind(reader, range(len(everything)))
    marks, phrases = {at: mark for mark, numbers in marked.items() for at in numbers}, Phrases(everything, owner)
    for group in groups:
        members, start = range(start, start + len(group)), start + len(group)
        shared = phrases.of(members)
        namings = chain(
            namings_of_kinds([marks.get(at) for at in members], group),
            namings_of_cluster(group, shared, owner),
            last_resorts(group, shared, owner) if insist else (),
        )
        if path := next((path for path in map(tree.path_for, namings) if path and path not in taken), None):
            taken.add(path)
            tree.add(path)
            yield path, tuple(phrase.spelt for phrase in shared[:5]) or (path,), group


def _majority(folders: Mapping[int, str], numbers: Sequence[int], share: float) -> str:
    counts = Counter(folders[number] for number in numbers if number in folders)
    return next((path for path, count in counts.most_common(1) if count >= share * len(numbers)), "")
