"""The mail model of one account, brought up to date with the mirror."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from mailaudit.detect.filed import Lexicon, Mail
from mailaudit.detect.kinship import DAY, Kinship, originals
from mailaudit.detect.ranker import VERSION, Ranker
from mailaudit.detect.recollection import Recollection
from mailaudit.detect.survey import Survey
from mailaudit.detect.topics import name_words
from mailaudit.embed.recipe import MAIL
from mailaudit.embed.vocabulary import inverse_frequency
from mailaudit.index.space import Space
from mailaudit.jobs.filing import Filing
from mailaudit.jobs.learn import learn
from mailaudit.jobs.workspace import Workspace
from mailaudit.store.account import AccountStore
from mailaudit.store.cache import Cache

# The weights of the evidence are fitted again once this share of the placements has changed.
REWEIGH_SHARE = 0.02


@dataclass(frozen=True)
class Model:
    filing: Filing
    survey: Survey
    space: Space
    space_rows: np.ndarray  # by the survey's row
    kinship: Kinship
    idf: np.ndarray  # of all terms, also those newer than the fit


def load_model(store: AccountStore, filing: Filing, work: Workspace) -> Model:
    """The caller holds the lock, and the filing has mail in it."""
    firsts, rows = np.unique(originals(filing.envelopes), return_inverse=True)
    space = learn(store, MAIL, filing.numbers[firsts], work)
    space_rows, kinship = space.rows_of(filing.numbers[firsts]), Kinship(filing.envelopes)
    envelopes = [filing.envelopes[at] for at in firsts]
    counts = space.counts[space_rows]
    idf = inverse_frequency(counts)
    days = np.array([(envelope.sent or 0) / DAY for envelope in envelopes])
    lexicon = Lexicon(space.vocabulary.terms, space.vocabulary.marks(), name_words(filing.topics, space.vocabulary))
    survey = Survey(
        topics=filing.topics,
        lexicon=lexicon,
        envelopes=envelopes,
        mail=Mail(days, kinship.keys[firsts], MAIL.weigh(counts, idf, lexicon.marks)),
        vectors=space.vectors[space_rows],
        neighbours=space.lists_among(space_rows),
        rows=rows[filing.messages],
        labels=filing.labels,
        weights=filing.weights,
    )
    return Model(filing, survey, space, space_rows, kinship, idf)


def ranker_for(store: AccountStore, model: Model, purpose: str, fit: Callable[[], Ranker]) -> Ranker:
    filing, maker = model.filing, f"{VERSION} {type(model.space.embedder).__name__}"
    cache = Cache(store.caches / f"{purpose}-weights")
    placements = filing.keys
    cached = cache.load()
    current = cached and cached.facts["made by"] == maker
    if (
        cached
        and current
        and len(np.setxor1d(cached.array("placements"), placements)) < REWEIGH_SHARE * len(placements)
    ):
        return Ranker(cached.array("weights"))
    ranker = fit()
    cache.save({"made by": maker}, {"weights": ranker.weights, "placements": placements})
    return ranker


@contextmanager
def recollection(store: AccountStore, model: Model, ranker: Ranker) -> Iterator[Recollection]:
    """Good for as long as the topics and the weights are the same."""
    cache, survey = Cache(store.caches / "beliefs"), model.survey
    topics = [(topic.stem, bool(size)) for topic, size in zip(survey.topics, survey.filed.sizes, strict=True)]
    facts = {"made by": hashlib.sha256(ranker.weights.tobytes() + ascii(topics).encode()).hexdigest()}
    cached = cache.load()
    last = {name: cached.array(name) for name in cached.files} if cached and cached.facts == facts else None
    yield (memory := Recollection(survey, model.filing.keys, last))
    cache.save(facts, memory.arrays)
