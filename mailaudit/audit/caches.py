"""What one audit leaves for the next."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from mailaudit.audit.judging.score_cache import LAYOUT, ScoreCache
from mailaudit.learning.load import FiledMail, unless_outgrown
from mailaudit.model.ranker import Ranker
from mailaudit.store.account import AccountStore
from mailaudit.store.cache import Cache


@contextmanager
def dismissed_gaps(store: AccountStore, filing: FiledMail) -> Iterator[set[int]]:
    cache, keys, maker = Cache(store.caches / "gaps"), filing.placements.keys, filing.space.maker
    cached = unless_outgrown(cache, maker, keys)
    yield (gaps := set(cached.array("gaps").tolist() if cached else ()))
    cache.save(
        {"made by": maker},
        {"gaps": np.array(sorted(gaps), np.int64), "placements": cached.array("placements") if cached else keys},
    )


@contextmanager
def score_cache(store: AccountStore, filing: FiledMail, ranker: Ranker) -> Iterator[ScoreCache]:
    """Good for as long as the space, the topics and the weights are the same."""
    cache, corpus = Cache(store.caches / "beliefs"), filing.corpus
    topics = [(topic.stem, bool(size)) for topic, size in zip(corpus.topics, corpus.tables.sizes, strict=True)]
    basis = hashlib.sha256(ranker.weights.tobytes() + ascii(topics).encode()).hexdigest()
    facts = {"made by": basis, "space": filing.space.maker, "layout": LAYOUT}
    cached = cache.load()
    last = {name: cached.array(name) for name in cached.files} if cached and cached.facts == facts else None
    yield (scores := ScoreCache(corpus, filing.placements.keys, last))
    cache.save(facts, scores.arrays)
