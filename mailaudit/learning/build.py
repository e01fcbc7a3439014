"""Building an account's model from the store, and keeping it on disk as it was built. Events bring it up to date."""

import secrets
import shutil
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.workspace import Workspace
from mailaudit.embed.recipe import MAIL
from mailaudit.folders.topics import Topic
from mailaudit.learning.beside_the_sync import beside_the_sync
from mailaudit.learning.lessons import Lesson, lessons_of, unusual_lessons
from mailaudit.learning.load import load_filing, load_placements, ranker_for
from mailaudit.learning.reader import Vectoriser
from mailaudit.learning.space import learn, stored_space
from mailaudit.learning.stored import StoredEnvelopes, traits_of
from mailaudit.mishaps.suspects import suspect_mail
from mailaudit.model import weights
from mailaudit.model.model import Model, Observer
from mailaudit.model.ranker import Ranker
from mailaudit.model.record import Record
from mailaudit.model.suggestion import LEAVE
from mailaudit.model.svm import Svm
from mailaudit.model.tables import EvidenceTables, Lexicon, MessageArrays, membership, name_words
from mailaudit.model.ties import DAY, Ties, Traits
from mailaudit.model.training import trained
from mailaudit.store.account import AccountStore
from mailaudit.store.cache import Cache, Cached
from mailaudit.vectors.search import Search
from mailaudit.vectors.space import Space

# Raise it when stored arrays would come out differently: the model is then built again.
VERSION = 2
# An early model is of so many messages, which take a second or two.
EARLY_MESSAGES = 1500
EARLY = "early"
_PARTS = ("data", "indices", "indptr")
_NO_TOPIC = Topic(("",), ())


@dataclass
class Loaded:
    """A model, and what it takes to speak to it of the store's messages and folders."""

    model: Model
    reader: Vectoriser
    search: Search
    ties: Ties
    numbers: np.ndarray  # by row
    columns: list[int]  # the label of each of the model's topics
    facts: dict[str, Any]  # of the build


def topics_of(columns: Sequence[int], labels: Labels) -> list[Topic]:
    return [labels.topics.get(label, _NO_TOPIC) for label in columns]


def lexicon_of(reader: Vectoriser, topics: Sequence[Topic]) -> Lexicon:
    return Lexicon(reader.terms, reader.marks, name_words(topics, reader.columns, reader.width))


def homes_of(lessons: Sequence[Lesson], columns: Sequence[int]) -> sp.csr_array:
    """(lessons, topics)"""
    column_of = {label: at for at, label in enumerate(columns)}
    cells = [(at, column_of[label], much) for at, lesson in enumerate(lessons) for label, much in lesson.labels.items()]
    rows, topics, votes = np.array(cells).reshape(-1, 3).T
    return membership(rows.astype(int), topics.astype(int), (len(lessons), len(columns)), votes)


def days_of(traits: Traits, now: float) -> np.ndarray:
    return np.where(traits.rows["sent"], traits.rows["sent"].clip(max=now), now) / DAY


def build(
    store: AccountStore, work: Workspace, observe: Observer | None = None, *, or_unfiled: bool = False
) -> Loaded | None:
    """None if no mail is filed. or_unfiled: whether mail without a folder will do."""
    if not (studied := beside_the_sync(store, partial(_studied, store, work, or_unfiled))):
        return None
    space, ranker, taught = studied
    loaded = _trained(work, space, ranker, taught, observe)
    with store.live_lock():
        _save(store, store.caches, loaded, taught.traits)
        shutil.rmtree(store.caches / EARLY, ignore_errors=True)
    return loaded


def _studied(store: AccountStore, work: Workspace, or_unfiled: bool) -> "tuple[Space, Ranker, _Taught] | None":
    # Mail that comes from now on is in no space yet, so its events are learnt afterwards.
    event = store.lessons.cursor()
    if len((placements := load_placements(store, work.account)).numbers):
        filing = load_filing(store, placements, work)
        space, ranker = filing.space, ranker_for(store, filing)
        del filing
    else:
        lessons = unusual_lessons(store, Labels.read(store, work.account), store.now()) if or_unfiled else {}
        if not len(numbers := np.array([number for number, lesson in sorted(lessons.items()) if lesson])):
            return None
        space, ranker = learn(store, MAIL, numbers, work, numbers[:0]), Ranker.untrained()
    del placements
    taught = _Taught.of(store, work, space, partial(traits_of, store))
    taught.facts["event"] = event
    return space, ranker, taught


def build_early(store: AccountStore, work: Workspace) -> Loaded | None:
    """Of the newest mail that an unfinished first sync has stored.

    A record on part of the mail promises nothing about the rest, so it has none, and calls nothing sure.
    """
    with store.live_lock():
        newest = lessons_of(store, Labels.read(store, work.account), store.lessons.newest(EARLY_MESSAGES), store.now())
        if not any(lesson.labels for lesson in newest.values()):
            return None
        numbers = np.array(sorted(number for number, lesson in newest.items() if lesson))
        space = learn(store, MAIL, numbers, work, numbers[:0], store.caches / EARLY)
        taught = _Taught.of(store, work, space, lambda stored: Traits.of(StoredEnvelopes(store, stored)))
        taught.is_proof[:] = False
        _save(store, store.caches / EARLY, loaded := _trained(work, space, Ranker.untrained(), taught), taught.traits)
    return loaded


def last_built(store: AccountStore) -> str | None:
    return (Cache(store.caches / "model").facts() or {}).get("build")


def restored(store: AccountStore, work: Workspace, *, early: bool = False) -> Loaded | None:
    directory = store.caches / EARLY if early else store.caches
    # An audit may replace the space's files at any moment.
    with store.live_lock(), suppress(OSError):
        cached, space = Cache(directory / "model").load(), stored_space(store, MAIL, work, directory)
        if cached and space and cached.facts["made by"] == _maker(space):
            return _from_arrays(cached, space)
    return None


@dataclass
class _Taught:
    """By row of a space."""

    labels: Labels
    columns: list[int]
    traits: Traits
    members: sp.csr_array
    is_unfiled: np.ndarray
    is_proof: np.ndarray
    facts: dict[str, Any]

    @classmethod
    def of(
        cls, store: AccountStore, work: Workspace, space: Space, traits_by: Callable[[np.ndarray], Traits]
    ) -> "_Taught":
        now, numbers = store.now(), space.numbers.tolist()
        with store.transaction(write=False):
            labels = Labels.read(store, work.account)
            found, columns = lessons_of(store, labels, numbers, now), [LEAVE, *labels.topics]
            facts = {
                "event": store.lessons.cursor(),
                "reading": store.messages.reading(),
                "suspects": sorted(message for message, _ in suspect_mail(store, now)),
                "labels": list(labels.of_folder.items()),
                "inboxes": sorted(labels.inboxes),
                "at": now,
            }
            # A row outlasts its message. It then teaches nothing, so any traits will do.
            traits = traits_by(stored := np.array(sorted(found)))
        lessons = [found.get(number, Lesson()) for number in numbers]
        traits = traits[np.searchsorted(stored, space.numbers).clip(max=len(stored) - 1)]
        members, is_proof = homes_of(lessons, columns), np.array([lesson.is_proof for lesson in lessons])
        labelled = np.flatnonzero(np.diff(members.indptr))
        # To name the folder of a copy proves nothing.
        is_proof[labelled] &= traits[labelled].originals() == np.arange(len(labelled))
        return cls(
            labels, columns, traits, members, np.array([lesson.is_unfiled for lesson in lessons]), is_proof, facts
        )


def _trained(work: Workspace, space: Space, ranker: Ranker, taught: _Taught, observe: Observer | None = None) -> Loaded:
    rows, terms, keys = len(space.numbers), len(space.terms), taught.traits.keys()
    reader, search = Vectoriser(space, rows, terms), space.search(rows)
    mail, lexicon = (
        MessageArrays(days_of(taught.traits, work.clock()), keys, reader.weights),
        lexicon_of(reader, topics_of(taught.columns, taught.labels)),
    )
    with work.progress("Learning your habits", taught.members.nnz) as advance:
        model = trained(
            mail, lexicon, search, ranker, taught.members, taught.is_unfiled, taught.is_proof, advance, observe
        )
    facts = taught.facts | {"made by": _maker(space), "build": secrets.token_hex(4), "rows": rows, "terms": terms}
    return Loaded(model, reader, search, Ties(taught.traits, keys), space.numbers, taught.columns, facts)


def _save(store: AccountStore, directory: Path, loaded: Loaded, traits: Traits) -> None:
    # Whoever forgets mail first outdates the model, and then takes the caller's lock to remove the cache.
    if store.messages.reading() != loaded.facts["reading"]:
        return
    model = loaded.model
    tables = {
        "members": model.tables.members,
        "counts": model.tables.term_table.settle(),
        "svm": model.svm.weights.settle(),
    }
    arrays = {f"{name}.{part}": getattr(table, part) for name, table in tables.items() for part in _PARTS}
    arrays |= {"traits": traits.rows, "ancestors": traits.ancestors, "keys": model.tables.mail.keys}
    arrays |= {"days": model.tables.mail.days, "totals": model.tables.term_totals, "unfiled": model.unfiled.rows}
    arrays |= {"ranker": model.ranker.weights, "steps": model.svm.steps, "record": model.record.answers}
    Cache(directory / "model").save(loaded.facts | {"columns": loaded.columns, "home": model.home_share}, arrays)


def _from_arrays(cached: Cached, space: Space) -> Loaded:
    facts, array = cached.facts, cached.array
    reader, search = Vectoriser(space, facts["rows"], facts["terms"]), space.search(facts["rows"])

    def table(name: str, rows: int) -> sp.csr_array:
        return sp.csr_array(tuple(array(f"{name}.{part}") for part in _PARTS), (rows, len(facts["columns"])))

    tables = EvidenceTables(
        MessageArrays(array("days"), array("keys"), reader.weights),
        table("members", facts["rows"]),
        lexicon_of(reader, [_NO_TOPIC] * len(facts["columns"])),
        (table("counts", reader.width), array("totals").copy()),
    )
    svm, record = Svm(table("svm", reader.width), array("steps")), Record(array("record"))
    model = Model(tables, search, Ranker(array("ranker")), svm, array("unfiled"), record, facts["home"])
    ties = Ties(Traits(array("traits"), array("ancestors")), array("keys"))
    return Loaded(model, reader, search, ties, space.numbers[: facts["rows"]], facts["columns"], facts)


def _maker(space: Space) -> str:
    """The record is about one calibration's confidences."""
    return f"{VERSION} {zlib.crc32(weights.FILE.read_bytes())} {space.maker} {space.fit}"
