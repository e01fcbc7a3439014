"""Which messages of a heap go together. Only samples are held in memory; the rest is read past them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mailaudit.embed.recipe import TEXT_CHARS
from mailaudit.mail.message import Message
from mailaudit.model.ties import Traits
from mailaudit.progress import Progress
from mailaudit.proposer.clusters import NOWHERE, Clusters
from mailaudit.proposer.space import SparseSpace

SAMPLE = 6000
_AT_ONCE = 1000

Read = Callable[[Sequence[int]], Iterator[Message]]


@dataclass
class HeapReader:
    """Messages go by the caller's numbers."""

    read: Read
    progress: Progress

    def sample(self, numbers: Sequence[int]) -> list[Message]:
        return [replace(message, text=message.text[:TEXT_CHARS]) for message in self.read(numbers)]

    def in_parts(self, numbers: Sequence[int], doing: str) -> Iterator[list[Message]]:
        with self.progress(doing, len(numbers)) as advance:
            for start in range(0, len(numbers), _AT_ONCE):
                yield (part := list(self.read(numbers[start : start + _AT_ONCE])))
                advance(len(part))


@dataclass
class Clustered:
    groups: list[list[int]] = field(default_factory=list)
    sample: dict[int, Message] = field(default_factory=dict)


def spread(numbers: Sequence[int], most: int) -> list[int]:
    """At random, since mail often comes in turns; but the same each time, and in their order."""
    return [numbers[at] for at in np.sort(np.random.default_rng(0).permutation(len(numbers))[:most])]


def by_likeness(reader: HeapReader, numbers: Sequence[int], fewest: int, most: int) -> Clustered:
    if len(numbers) < fewest:
        return Clustered()
    chosen = spread(numbers, SAMPLE)
    sample = reader.sample(chosen)
    space, threads = SparseSpace(sample), Traits.of(message.envelope for message in sample).keys()[:, 0]
    days = np.array([(message.envelope.sent or 0) / 86400 for message in sample], np.float32)
    with reader.progress("Finding subjects and circles", None):
        clusters = Clusters(space.sample, threads, days, max(3, fewest * len(chosen) // len(numbers)), most)
    labels = dict(zip(chosen, _with_their_threads(clusters.labels, threads), strict=True))
    rest = [number for number in numbers if number not in labels]
    assigned = (
        at for part in reader.in_parts(rest, "Grouping") for at in clusters.assign(space.vectors(part)).tolist()
    )
    labels |= {number: label for label, number in zip(assigned, rest, strict=True)}
    groups = defaultdict(list)
    for number in numbers:
        groups[labels[number]].append(number)
    groups.pop(NOWHERE, None)
    return Clustered(list(groups.values()), dict(zip(chosen, sample, strict=True)))


def _with_their_threads(labels: np.ndarray, threads: np.ndarray) -> list[int]:
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for label, thread in zip(labels.tolist(), threads.tolist(), strict=True):
        votes[thread][label] += 1 if label == NOWHERE else 2
    return [votes[thread].most_common(1)[0][0] for thread in threads.tolist()]
