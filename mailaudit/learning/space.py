"""Embed what is new, and refit only when enough has changed. All that grows with the account goes straight to disk."""

import functools
import logging
import secrets
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from mailaudit.accounts.workspace import Workspace
from mailaudit.embed.base import Documents, Embedder
from mailaudit.embed.nearest import Neighbours
from mailaudit.embed.packed import ROWS_AT_ONCE, Counts, Terms, Vectors
from mailaudit.embed.phrases import Phrasebook
from mailaudit.embed.ragged import in_blocks
from mailaudit.embed.recipe import Recipe
from mailaudit.embed.registry import embedder_class
from mailaudit.embed.vocabulary import rarity
from mailaudit.learning.counting import add_counts, counts_in, mine_phrasebook, sequences_of, terms_in, warm_up
from mailaudit.learning.records import IndexFault
from mailaudit.mail.message import Message
from mailaudit.store.account import AccountStore
from mailaudit.store.cache import Cache, Cached
from mailaudit.vectors import graph
from mailaudit.vectors.forest import grown
from mailaudit.vectors.installed import can_keep_an_index
from mailaudit.vectors.space import Space
from mailaudit.workers import Pool, give_back_memory

log = logging.getLogger(__name__)

# Refit once this share of the mail has come or gone since the last fit. A fresh fit suggests better, so it comes
# sooner where it takes only seconds.
REFIT_SHARE, QUICK_REFIT_SHARE, QUICK_BELOW = 0.2, 0.05, 15_000
# From so many messages on, words are counted in other processes.
MANY = 5000
# A larger account is fitted on a sample of this size, and keeps its vectors and cosines in small types.
SAMPLE = 25_000
# Mail that came after Annoy's index is searched exactly beside it. With more than this, an audit builds it again.
MOST_BESIDE = 1000
_EMBEDDER = "embedder."


def learn(
    store: AccountStore,
    recipe: Recipe,
    numbers: np.ndarray,
    work: Workspace,
    filed: np.ndarray | None = None,
    directory: Path | None = None,
) -> Space:
    """A space that has a row for each of these messages. The caller holds the lock for learning.

    filed: those that get lists of their neighbours; by default all.
    """
    cache, maker = Cache((directory or store.caches) / recipe.name), _maker(store, recipe, work)
    cached = _unless_outdated(cache, store, maker)
    if cached and not _has_drifted(cached, numbers):
        learner = _Learner(store, recipe, work, cache, cached, cached.facts["fitted"])
        learner.fold_in(np.setdiff1d(numbers, cached.array("numbers"), assume_unique=True))
        fit = cached.facts["fit"]
    else:
        learner, fit = _Learner(store, recipe, work, cache, None, len(numbers)), secrets.token_hex(4)
        learner.fit(numbers)
    learner.link(numbers if filed is None else filed)
    if not cached or learner.draft.files != cached.files:
        learner.draft.commit({"made by": maker, "fit": fit, "fitted": learner.fitted, "newest": store.messages.seal()})
    return _space(learner.draft, work, maker, fit)


def stored_space(store: AccountStore, recipe: Recipe, work: Workspace, directory: Path) -> Space | None:
    """As the last `learn` left it."""
    cached = _unless_outdated(Cache(directory / recipe.name), store, maker := _maker(store, recipe, work))
    return _space(cached, work, maker, cached.facts["fit"]) if cached else None


def _maker(store: AccountStore, recipe: Recipe, work: Workspace) -> str:
    return f"{recipe.version} {work.embedding.embedder} {work.embedding.model} {store.messages.reading()}"


def _unless_outdated(cache: Cache, store: AccountStore, maker: str) -> Cached | None:
    cached = cache.load()
    is_sound = cached and cached.facts["made by"] == maker and "fit" in cached.facts
    return cached if cached and is_sound and store.messages.fits(cached.facts["newest"]) else None


def _space(cached: Cached, work: Workspace, maker: str, fit: str) -> Space:
    has_index = "index" in cached.files
    return Space(
        maker=maker,
        fit=fit,
        terms=terms_in(cached),
        rarity=cached.array("idf"),
        book=Phrasebook.from_array(cached.array("phrases")),
        embedder=_embedder(cached, work),
        numbers=cached.array("numbers"),
        counts=counts_in(cached),
        vectors=_vectors(cached),
        live=cached.array("live"),
        lists=_lists(cached),
        index=(cached.directory / cached.files["index"].name, cached.array("indexed")) if has_index else None,
    )


def _embedder(cached: Cached, work: Workspace) -> Embedder:
    arrays = {name.removeprefix(_EMBEDDER): cached.array(name) for name in cached.files if name.startswith(_EMBEDDER)}
    return embedder_class(work.embedding.embedder).restore(arrays, work.embedding)


def _vectors(cached: Cached) -> Vectors:
    codes = cached.array("vectors")
    return Vectors(codes, cached.array("scales"), np.arange(len(codes)))


def _lists(cached: Cached) -> Neighbours:
    return Neighbours(cached.array("neighbours"), cached.array("cosines"))


def _has_drifted(cached: Cached, numbers: np.ndarray) -> bool:
    share, fitted = QUICK_REFIT_SHARE if len(numbers) < QUICK_BELOW else REFIT_SHARE, cached.facts["fitted"]
    return len(np.setxor1d(cached.array("numbers")[:fitted], numbers, assume_unique=True)) > share * fitted


class _Learner:
    def __init__(
        self, store: AccountStore, recipe: Recipe, work: Workspace, cache: Cache, cached: Cached | None, fitted: int
    ) -> None:
        self._store, self._recipe, self._work = store, recipe, work
        self.draft, self.fitted = cache.draft(cached), fitted
        self._kind = embedder_class(work.embedding.embedder)
        self._book = Phrasebook.from_array(cached.array("phrases")) if cached else Phrasebook({})
        self._is_large, self._has_fitted = fitted > SAMPLE and not recipe.exact, not cached

    def fit(self, numbers: np.ndarray) -> None:
        draft, recipe = self.draft, self._recipe
        with Pool(len(numbers) >= MANY) as pool:
            warm_up(pool, recipe)
            with self._work.progress("Finding phrases", None):
                self._book = mine_phrasebook(self._store, numbers.tolist())
            self._count(numbers, pool)
        draft.put("phrases", self._book.to_array())
        draft.put("idf", rarity(counts_in(draft).frequencies(), len(numbers)))
        rows = np.arange(len(numbers))
        sample = np.sort(np.random.default_rng(0).permutation(rows)[:SAMPLE]) if self._is_large else rows
        with self._work.progress("Learning the topics", None):
            documents = self._documents(counts_in(draft), terms_in(draft), sample)
            embedder, vectors = self._kind.fit(documents, recipe.shape, self._work.embedding)
        for name, array in embedder.arrays().items():
            draft.put(_EMBEDDER + name, array.astype(np.float16) if self._is_large and array.ndim == 2 else array)
        if self._is_large:
            del documents
            self._embed(rows, embedder, sample, vectors)
        else:
            self._add_vectors(vectors)
        for name, array in zip(("neighbours", "cosines"), Neighbours.none(0, recipe.neighbours), strict=True):
            draft.put(name, array)
        draft.put("live", np.zeros(0, bool))
        log.info("Embedded %s messages in a new fit.", f"{len(numbers):,}")

    def fold_in(self, numbers: np.ndarray) -> None:
        if len(numbers):
            before = len(self.draft.array("numbers"))
            with Pool(len(numbers) >= MANY) as pool:
                self._count(numbers, pool)
            none = np.zeros((0, _vectors(self.draft).dimensions), np.float32)
            self._embed(before + np.arange(len(numbers)), _embedder(self.draft, self._work), numbers[:0], none)
            log.info("Embedded %s new messages.", f"{len(numbers):,}")

    def link(self, numbers: np.ndarray) -> None:
        draft = self.draft
        live, was_live = np.isin(draft.array("numbers"), numbers) & (draft.array("scales") > 0), draft.array("live")
        if np.array_equal(live, was_live):
            return
        rows = np.flatnonzero(live)
        self._tidy_up()
        keeps_an_index = not self._recipe.exact and can_keep_an_index()
        index = functools.cache(partial(self._grown_index, rows, keeps_an_index))
        with self._work.progress("Finding neighbours", len(rows)) as advance:
            lists, fault = graph.updated(_lists(draft), was_live, _vectors(draft), live, advance, index)
        beside_the_index = len(np.setdiff1d(rows, draft.array("indexed"))) if "indexed" in draft.files else 0
        if keeps_an_index and (fault == "" or beside_the_index > MOST_BESIDE):
            index().unload()
            draft.put("index", np.memmap(draft.directory / "index", np.uint8, "r"))
            draft.put("indexed", rows.astype(np.int32))
        if fault is not None:
            self._store.records.put(IndexFault(fault))
        draft.put("live", live)
        draft.put("neighbours", lists.rows)
        draft.put("cosines", lists.cosines.astype(np.float16) if self._is_large else lists.cosines)
        del lists
        self._tidy_up()

    def _tidy_up(self) -> None:
        if self._is_large and self._has_fitted:
            give_back_memory()

    def _grown_index(self, rows: np.ndarray, is_kept: bool) -> Any:
        """It is saved at once, since the search unloads it."""
        index = grown(_vectors(self.draft).only(rows))
        if is_kept:
            index.save(str(self.draft.directory / "index"))
        return index

    def _count(self, numbers: np.ndarray, pool: Pool) -> None:
        add_counts(self.draft, self._read("Counting words", numbers), self._recipe, self._book, pool)
        self.draft.append("numbers", numbers)

    def _embed(self, rows: np.ndarray, embedder: Embedder, sample: np.ndarray, of_sample: np.ndarray) -> None:
        """sample: the rows, in order, whose vectors came with the fit. A sentence model is too slow to ask twice."""
        counts, terms = counts_in(self.draft), terms_in(self.draft)
        with self._work.progress("Embedding", len(rows)) as advance:
            for block in in_blocks(rows, 2 * ROWS_AT_ONCE):
                vectors, is_done = np.empty((len(block), of_sample.shape[1]), np.float32), np.isin(block, sample)
                vectors[is_done] = of_sample[np.searchsorted(sample, block[is_done])]
                if not is_done.all():
                    vectors[~is_done] = embedder.embed(self._documents(counts, terms, block[~is_done]))
                self._add_vectors(vectors)
                advance(len(block))

    def _add_vectors(self, vectors: np.ndarray) -> None:
        packed = Vectors.of(vectors, compact=self._is_large)
        self.draft.append("vectors", packed.codes)
        self.draft.append("scales", packed.scales)

    def _documents(self, counts: Counts, terms: Terms, rows: np.ndarray) -> Documents:
        numbers, idf, own = self.draft.array("numbers")[rows], self.draft.array("idf"), counts[rows]
        # Terms that came after the fit mean nothing to the embedder.
        weights = self._recipe.weigh(own if len(idf) == len(terms) else own[:, : len(idf)], idf, terms.marks)
        return Documents(
            weights,
            lambda: sequences_of(self._store.messages.read(numbers.tolist()), self._recipe, self._book, terms),
            lambda: (f"{message.envelope.subject}\n{message.text}" for message in self._read("Reading", numbers)),
        )

    def _read(self, description: str, numbers: np.ndarray) -> Iterator[Message]:
        with self._work.progress(description, len(numbers)) as advance:
            for _, message in zip(numbers, self._store.messages.read(numbers.tolist()), strict=True):
                yield message
                advance(1)
