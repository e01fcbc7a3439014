"""One account's filed mail as arrays, brought up to date with the mirror."""

import hashlib
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from mailaudit.config import Account
from mailaudit.domain import LEAVE, Keep
from mailaudit.embed.recipe import MAIL, Weights
from mailaudit.embed.vocabulary import rarity
from mailaudit.index.space import Space
from mailaudit.jobs.labels import Labels
from mailaudit.jobs.learning.lessons import unusual_lessons
from mailaudit.jobs.learning.space import learn
from mailaudit.jobs.learning.stored import StoredEnvelopes, traits_of
from mailaudit.jobs.workspace import Workspace
from mailaudit.model.audit.score_cache import LAYOUT, ScoreCache
from mailaudit.model.audit.scores import fit_ranker
from mailaudit.model.corpus import Corpus
from mailaudit.model.folders.topics import name_words
from mailaudit.model.placements import Placements, Snapshot, place
from mailaudit.model.ranker import VERSION, Ranker
from mailaudit.model.tables import Lexicon, MessageArrays
from mailaudit.model.ties import DAY
from mailaudit.store.account import AccountStore
from mailaudit.store.cache import Cache, Cached

# Once this share of the placements has changed, the evidence is weighed again, and old drags are sought afresh.
REWEIGH_SHARE = 0.02


@dataclass(frozen=True)
class Filing:
    placements: Placements
    corpus: Corpus
    space: Space


def load_placements(store: AccountStore, account: Account) -> Placements:
    with store.transaction(write=False):
        locations = np.fromiter(chain.from_iterable(store.mirror.placements()), np.int64).reshape(-1, 2)
        snapshot = Snapshot(
            folders={one.id: one.folder for one in store.folders.present()},
            successors=store.folders.successors(),
            locations=locations,
            traits=traits_of(store, locations[np.diff(locations[:, 0], prepend=-1) > 0, 0]),
            moved_out=store.events.moved_out(),
            keeps=[
                (folder, kind, store.messages.number_of(subject) or 0 if kind == Keep.MESSAGE else subject)
                for folder, kind, subject in store.answers.keeps()
            ],
            held=[(one.message, one.folder) for one in store.mishaps.members() if one.is_open],
        )
    placements = place(snapshot, account, partial(StoredEnvelopes, store))
    # Labels.read does not read all the mail to learn these.
    store.notes.put(
        "roles by mail", {str(one.id): one.choice.role for one in placements.folders.values() if one.choice.by_mail}
    )
    return placements


def load_filing(store: AccountStore, placements: Placements, work: Workspace) -> Filing:
    """The caller holds the lock, and some mail is placed."""
    firsts, rows = np.unique(placements.traits.originals(), return_inverse=True)
    numbers, labels = placements.numbers[firsts], Labels.read(store, work.account)
    lessons = unusual_lessons(store, labels, time.time())
    taught = np.union1d(placements.numbers, [number for number, lesson in lessons.items() if lesson]).astype(np.int64)
    space = learn(store, MAIL, taught, work, numbers)
    space_rows, terms = space.rows_of(numbers), space.terms
    counts = space.counts.only(space_rows)
    weights = Weights(counts, MAIL, rarity(counts.frequencies(), len(numbers)), terms.marks)
    votes, placed = np.ones(len(placements.labels)), placements.numbers[placements.messages]
    for at in np.flatnonzero(np.isin(placed, list(lessons))).tolist():
        votes[at] = lessons[placed[at]].labels.get(labels.of_folder.get(placements.folder_ids[at], LEAVE), 0)
    corpus = Corpus(
        topics=placements.topics,
        lexicon=Lexicon(terms, terms.marks, name_words(placements.topics, terms.columns, len(terms))),
        envelopes=StoredEnvelopes(store, numbers),
        mail=MessageArrays(placements.traits.rows["sent"][firsts] / DAY, placements.traits.keys()[firsts], weights),
        vectors=space.vectors.only(space_rows),
        neighbours=space.lists_among(space_rows),
        rows=rows[placements.messages],
        labels=placements.labels,
        weights=votes,
    )
    return Filing(placements, corpus, space)


def ranker_for(store: AccountStore, filing: Filing) -> Ranker:
    keys, maker = filing.placements.keys, f"{VERSION} {filing.space.maker}"
    cache = Cache(store.caches / "audit-weights")
    if cached := _unless_outgrown(cache, maker, keys):
        return Ranker(cached.array("weights"))
    ranker = fit_ranker(filing.corpus)
    cache.save({"made by": maker}, {"weights": ranker.weights, "placements": keys})
    return ranker


@contextmanager
def dismissed_gaps(store: AccountStore, filing: Filing) -> Iterator[set[int]]:
    cache, keys, maker = Cache(store.caches / "gaps"), filing.placements.keys, filing.space.maker
    cached = _unless_outgrown(cache, maker, keys)
    yield (gaps := set(cached.array("gaps").tolist() if cached else ()))
    cache.save(
        {"made by": maker},
        {"gaps": np.array(sorted(gaps), np.int64), "placements": cached.array("placements") if cached else keys},
    )


def _unless_outgrown(cache: Cache, maker: str, placements: np.ndarray) -> Cached | None:
    if not (cached := cache.load()) or cached.facts["made by"] != maker:
        return None
    changed = np.setxor1d(cached.array("placements"), placements, assume_unique=True)
    return cached if len(changed) < REWEIGH_SHARE * len(placements) else None


@contextmanager
def score_cache(store: AccountStore, filing: Filing, ranker: Ranker) -> Iterator[ScoreCache]:
    """Good for as long as the space, the topics and the weights are the same."""
    cache, corpus = Cache(store.caches / "beliefs"), filing.corpus
    topics = [(topic.stem, bool(size)) for topic, size in zip(corpus.topics, corpus.tables.sizes, strict=True)]
    basis = hashlib.sha256(ranker.weights.tobytes() + ascii(topics).encode()).hexdigest()
    facts = {"made by": basis, "space": filing.space.maker, "layout": LAYOUT}
    cached = cache.load()
    last = {name: cached.array(name) for name in cached.files} if cached and cached.facts == facts else None
    yield (memory := ScoreCache(corpus, filing.placements.keys, last))
    cache.save(facts, memory.arrays)
