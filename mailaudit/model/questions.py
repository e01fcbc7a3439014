"""Which messages of a heap to ask about: those whose answers would reach most of what is in doubt."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mailaudit.model.answers import Answered, Described
from mailaudit.model.suggestion import SETTLED_FROM

MOST_CANDIDATES = 1000
# The model's own chance covers a message as much as an answer of this share of it in likeness.
MODELS_SHARE = 0.8
# A message that is covered this well is not asked about.
COVERED = 0.75


def questions(answered: Answered, heap: Described, skipped: Described, is_open: np.ndarray) -> Iterator[int]:
    """Places in the heap, the best first. Each takes those before it for answered.

    heap: in random order. is_open: by place, whether it may be asked about.
    """
    covered = MODELS_SHARE * heap.chances.max(axis=1)
    if len(asked := Described.joined([answered.mail, skipped])):
        covered = np.maximum(covered, answered.likeness(heap, asked).max(axis=1))
    candidates = np.flatnonzero(is_open & (covered < COVERED))[:MOST_CANDIDATES]
    reach, is_left = answered.likeness(heap[candidates], heap), np.ones(len(candidates), bool)
    while (is_left := is_left & (covered[candidates] < COVERED)).any():
        best = np.where(is_left, np.maximum(reach, covered).sum(axis=1), 0).argmax()
        yield int(candidates[best])
        covered, is_left[best] = np.maximum(covered, reach[best]), False


def supposing(answered: Answered, mail: Described) -> Answered:
    """As if each of these had been answered with a new folder of its own."""
    first = max(mail.chances.shape[1], answered.topics.max(initial=0) + 1)
    topics = np.append(answered.topics, first + np.arange(len(mail)))
    return replace(answered, mail=Described.joined([answered.mail, mail]), topics=topics)


def group_of(answered: Answered, heap: Described, place: int) -> np.ndarray:
    """The other places that an answer about this one would settle, the surest first."""
    supposed = supposing(answered, heap[np.array([place])])
    after = supposed.corrected(heap)
    group = np.flatnonzero((after.topics == supposed.topics[-1]) & (after.confidence >= SETTLED_FROM))
    return group[group != place][np.argsort(-after.confidence[group[group != place]], kind="stable")]
