"""One account's filed mail as arrays, brought up to date with the mirror."""

from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np

from mailaudit.accounts.labels import Labels
from mailaudit.accounts.records import RolesByMail
from mailaudit.accounts.workspace import Workspace
from mailaudit.config import Account
from mailaudit.embed.recipe import MAIL, TermWeights
from mailaudit.embed.vocabulary import rarity
from mailaudit.learning.lessons import unusual_lessons
from mailaudit.learning.space import learn
from mailaudit.learning.stored import StoredEnvelopes, traits_of
from mailaudit.model.corpus import Corpus
from mailaudit.model.held_out import fit_ranker
from mailaudit.model.placements import Placements, Snapshot, place
from mailaudit.model.ranker import VERSION, Ranker
from mailaudit.model.suggestion import LEAVE
from mailaudit.model.tables import Lexicon, MessageArrays, name_words
from mailaudit.model.ties import DAY
from mailaudit.store.account import AccountStore
from mailaudit.store.answers import AnswerKind
from mailaudit.store.cache import Cache, Cached
from mailaudit.vectors.space import Space


@dataclass(frozen=True)
class FiledMail:
    placements: Placements
    corpus: Corpus
    space: Space


def load_placements(store: AccountStore, account: Account) -> Placements:
    with store.transaction(write=False):
        # The first read fixes what the transaction sees, and that must not be the middle of a sync.
        with store.locked():
            store.messages.reading()
        locations = np.fromiter(chain.from_iterable(store.mirror.placements()), np.int64).reshape(-1, 2)
        answers = store.answers.keeps()
        kept = {kind: [(folder, what) for folder, of, what in answers if of == kind] for kind in AnswerKind}
        snapshot = Snapshot(
            folders={folder.id: folder.folder for folder in store.folders.present()},
            successors=store.folders.successors(),
            locations=locations,
            traits=traits_of(store, locations[np.diff(locations[:, 0], prepend=-1) > 0, 0]),
            moved_out=store.events.moved_out(),
            kept_messages=[(folder, store.messages.number_of(what) or 0) for folder, what in kept[AnswerKind.MESSAGE]],
            kept_senders=kept[AnswerKind.SENDER],
            kept_pairs=kept[AnswerKind.PAIR],
            in_mishaps=[(member.message, member.folder) for member in store.mishaps.members() if member.is_open],
        )
    placements = place(snapshot, account, partial(StoredEnvelopes, store))
    # Labels.read does not read all the mail to learn these.
    by_mail = {folder.id: folder.choice for folder in placements.folders.values() if folder.choice.by_mail}
    roles = {folder: choice.role for folder, choice in by_mail.items()}
    reasons = {folder: choice.why for folder, choice in by_mail.items()}
    store.records.put(RolesByMail(is_read=True, roles=roles, reasons=reasons))
    return placements


def load_filing(store: AccountStore, placements: Placements, work: Workspace) -> FiledMail:
    """The caller holds the lock for learning, and some mail is placed."""
    firsts, rows = np.unique(placements.traits.originals(), return_inverse=True)
    numbers, labels = placements.numbers[firsts], Labels.read(store, work.account)
    lessons = unusual_lessons(store, labels, store.now())
    taught = np.union1d(placements.numbers, [number for number, lesson in lessons.items() if lesson]).astype(np.int64)
    space = learn(store, MAIL, taught, work, numbers)
    space_rows, terms = space.rows_of(numbers), space.terms
    counts = space.counts.only(space_rows)
    weights = TermWeights(counts, MAIL, rarity(counts.frequencies(), len(numbers)), terms.marks)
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
    return FiledMail(placements, corpus, space)


# Once this share of the placements has changed, the evidence is weighed again, and old drags are sought afresh.
REWEIGH_SHARE = 0.02


def ranker_for(store: AccountStore, filing: FiledMail) -> Ranker:
    keys, maker = filing.placements.keys, f"{VERSION} {filing.space.maker}"
    cache = Cache(store.caches / "audit-weights")
    if cached := unless_outgrown(cache, maker, keys):
        return Ranker(cached.array("weights"))
    ranker = fit_ranker(filing.corpus)
    cache.save({"made by": maker}, {"weights": ranker.weights, "placements": keys})
    return ranker


def unless_outgrown(cache: Cache, maker: str, placements: np.ndarray) -> Cached | None:
    if not (cached := cache.load()) or cached.facts["made by"] != maker:
        return None
    changed = np.setxor1d(cached.array("placements"), placements, assume_unique=True)
    return cached if len(changed) < REWEIGH_SHARE * len(placements) else None
