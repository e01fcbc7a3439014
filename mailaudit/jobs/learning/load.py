"""The audit's model of one account, brought up to date with the mirror."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from mailaudit.config import Account
from mailaudit.domain import UNCONFIRMED_SECONDS, Actor
from mailaudit.embed.recipe import MAIL
from mailaudit.embed.vocabulary import inverse_frequency
from mailaudit.index.space import Space
from mailaudit.jobs.learning.space import learn
from mailaudit.jobs.workspace import Workspace
from mailaudit.model.audit.score_cache import LAYOUT, ScoreCache
from mailaudit.model.audit.scores import fit_ranker
from mailaudit.model.corpus import Corpus
from mailaudit.model.folders.topics import name_words
from mailaudit.model.placements import Placements, Snapshot, place
from mailaudit.model.ranker import VERSION, Ranker
from mailaudit.model.tables import Lexicon, MessageArrays
from mailaudit.model.ties import DAY, originals, tie_keys
from mailaudit.store.account import AccountStore
from mailaudit.store.cache import Cache

# The weights of the evidence are fitted again once this share of the placements has changed.
REWEIGH_SHARE = 0.02


@dataclass(frozen=True)
class Model:
    placements: Placements
    corpus: Corpus
    space: Space


def load_placements(store: AccountStore, account: Account) -> Placements:
    with store.transaction(write=False):
        locations = store.mirror.placements()
        numbers = list(dict.fromkeys(number for number, _ in locations))
        snapshot = Snapshot(
            folders={one.id: one.folder for one in store.folders.present()},
            successors=store.folders.successors(),
            envelopes=dict(zip(numbers, store.messages.envelopes(numbers), strict=True)),
            locations=locations,
            moved_out=store.events.moved_out(),
            refilings=store.events.refilings(),
            keeps=store.answers.keeps(),
            held={(one.message, one.folder) for one in store.mishaps.members() if one.is_open},
            unseen=_unseen(store),
        )
    placements = place(snapshot, account)
    # The live model does not read all the mail to learn these.
    store.notes.put(
        "roles by mail", {str(one.id): one.choice.role for one in placements.folders.values() if one.choice.by_mail}
    )
    return placements


def _unseen(store: AccountStore) -> list[tuple[int, int, bool]]:
    came = {(message, target): (actor, at) for message, _, target, actor, at in store.lessons.placings(None)}
    lately = time.time() - UNCONFIRMED_SECONDS
    return [(*place, at > lately) for place, (actor, at) in came.items() if actor == Actor.AUTOMATIC]


def load_model(store: AccountStore, placements: Placements, work: Workspace) -> Model:
    """The caller holds the lock, and some mail is placed."""
    firsts, rows = np.unique(originals(placements.envelopes), return_inverse=True)
    space = learn(store, MAIL, placements.numbers[firsts], work)
    space_rows, keys = space.rows_of(placements.numbers[firsts]), tie_keys(placements.envelopes)
    envelopes = [placements.envelopes[at] for at in firsts]
    counts = space.counts[space_rows]
    idf = inverse_frequency(counts)
    days = np.array([(envelope.sent or 0) / DAY for envelope in envelopes])
    lexicon = Lexicon(space.vocabulary.terms, space.vocabulary.marks(), name_words(placements.topics, space.vocabulary))
    corpus = Corpus(
        topics=placements.topics,
        lexicon=lexicon,
        envelopes=envelopes,
        mail=MessageArrays(days, keys[firsts], MAIL.weigh(counts, idf, lexicon.marks)),
        vectors=space.vectors[space_rows],
        neighbours=space.lists_among(space_rows),
        rows=rows[placements.messages],
        labels=placements.labels,
        weights=placements.weights,
    )
    return Model(placements, corpus, space)


def ranker_for(store: AccountStore, model: Model) -> Ranker:
    keys, maker = model.placements.keys, f"{VERSION} {type(model.space.embedder).__name__}"
    cache = Cache(store.caches / "audit-weights")
    cached = cache.load()
    current = cached and cached.facts["made by"] == maker
    if cached and current and len(np.setxor1d(cached.array("placements"), keys)) < REWEIGH_SHARE * len(keys):
        return Ranker(cached.array("weights"))
    ranker = fit_ranker(model.corpus)
    cache.save({"made by": maker}, {"weights": ranker.weights, "placements": keys})
    return ranker


@contextmanager
def score_cache(store: AccountStore, model: Model, ranker: Ranker) -> Iterator[ScoreCache]:
    """Good for as long as the topics and the weights are the same."""
    cache, corpus = Cache(store.caches / "beliefs"), model.corpus
    topics = [(topic.stem, bool(size)) for topic, size in zip(corpus.topics, corpus.tables.sizes, strict=True)]
    facts = {"made by": hashlib.sha256(ranker.weights.tobytes() + ascii(topics).encode()).hexdigest(), "layout": LAYOUT}
    cached = cache.load()
    last = {name: cached.array(name) for name in cached.files} if cached and cached.facts == facts else None
    yield (memory := ScoreCache(corpus, model.placements.keys, last))
    cache.save(facts, memory.arrays)
