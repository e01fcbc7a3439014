"""Embed what is new, and refit only when enough has changed."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from mailaudit.domain import Progress
from mailaudit.embed.lsa import Lsa
from mailaudit.embed.nearest import Neighbours
from mailaudit.embed.recipe import Recipe
from mailaudit.embed.vocabulary import Vocabulary, inverse_frequency, widened
from mailaudit.index import graph
from mailaudit.index.forest import Forest
from mailaudit.index.space import Space
from mailaudit.jobs.space_cache import load_space, save_space
from mailaudit.store.account import AccountStore

log = logging.getLogger(__name__)

# Refit once this share of the mail has come or gone since the last fit.
REFIT_SHARE = 0.2


def learn(store: AccountStore, recipe: Recipe, numbers: np.ndarray, progress: Progress) -> Space:
    """A space that has a row for each of these messages, and in which no other is live. The caller holds the lock."""
    learner = _Learner(store, recipe, progress)
    before = load_space(store, recipe)
    if before is None or _drift(before, numbers) > REFIT_SHARE * before.fitted:
        space, refitted = learner.fit(numbers), True
    else:
        space, refitted = learner.fold_in(before, np.setdiff1d(numbers, before.numbers)), False
    live = np.isin(space.numbers, numbers) & space.vectors.any(axis=1)
    if space is before and np.array_equal(live, space.live):
        return space
    with progress("Finding neighbours", int(live.sum())) as advance:
        lists = graph.updated(space.lists, space.live, graph.Search(space.vectors, live, space.forest), advance)
    space = replace(space, live=live, lists=lists)
    save_space(store, recipe, space, refitted=refitted)
    return space


def _drift(space: Space, numbers: np.ndarray) -> int:
    return len(np.setxor1d(space.numbers[: space.fitted], numbers))


class _Learner:
    def __init__(self, store: AccountStore, recipe: Recipe, progress: Progress) -> None:
        self._store, self._recipe, self._progress = store, recipe, progress

    def fit(self, numbers: np.ndarray) -> Space:
        vocabulary = Vocabulary()
        counts = vocabulary.count(self._documents(numbers))
        with self._progress("Learning the topics", None):
            idf = inverse_frequency(counts)
            weights = self._recipe.weigh(counts, idf, vocabulary.marks())
            lsa = Lsa.fit(weights, self._recipe.dimensions)
            vectors = lsa.embed(weights)
            forest = Forest.build(vectors) if len(vectors) >= graph.EXACT_BELOW else None
        log.info("Embedded %s messages in a new fit.", f"{len(numbers):,}")
        no_lists = Neighbours.none(0, self._recipe.neighbours)
        return Space(vocabulary, idf, lsa, len(numbers), numbers, counts, vectors, np.zeros(0, bool), no_lists, forest)

    def fold_in(self, space: Space, numbers: np.ndarray) -> Space:
        if not len(numbers):
            return space
        counts = space.vocabulary.count(self._documents(numbers))
        vectors = space.lsa.embed(self._recipe.weigh(counts[:, : len(space.idf)], space.idf, space.vocabulary.marks()))
        log.info("Embedded %s new messages.", f"{len(numbers):,}")
        return replace(
            space,
            numbers=np.concatenate([space.numbers, numbers]),
            counts=sp.vstack([widened(space.counts, counts.shape[1]), counts], format="csr"),
            vectors=np.vstack([space.vectors, vectors]),
        )

    def _documents(self, numbers: np.ndarray) -> Iterator[list[str]]:
        with self._progress("Counting words", len(numbers)) as advance:
            for message in self._store.messages.read(numbers.tolist()):
                yield self._recipe.terms(message)
                advance(1)
