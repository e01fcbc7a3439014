"""The best folders for any message, filed or not."""

import logging
import time
from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp

from mailaudit.domain import Message, Role, Suggestion
from mailaudit.embed.nearest import ABSENT, Neighbours
from mailaudit.embed.recipe import MAIL
from mailaudit.embed.vocabulary import Vocabulary, counted
from mailaudit.jobs.learning.load import Model, load_model, load_placements, ranker_for
from mailaudit.jobs.workspace import Workspace
from mailaudit.model import suggest
from mailaudit.model.audit.scores import blocks
from mailaudit.model.evidence import Queries
from mailaudit.model.ranker import Ranker
from mailaudit.model.reasons import ReasonBuilder
from mailaudit.model.tables import MessageArrays, membership
from mailaudit.model.ties import DAY
from mailaudit.text.folder_names import system_use

log = logging.getLogger(__name__)

SUGGESTIONS = 3
# From so little mail, a mailbox's habits are not yet known: confidence is scaled by n / (n + this).
FIRST_MESSAGES = 5


class Suggester:
    """Holds all it needs in memory, and may be asked from any thread."""

    def __init__(self, model: Model, ranker: Ranker) -> None:
        self.model, self._ranker = model, ranker
        corpus = model.corpus
        self._tables = suggest.as_of(corpus, np.arange(len(corpus.rows)))
        self._marks = corpus.lexicon.marks
        # The extra last cell maps ABSENT to itself.
        self._row_of_space_row = np.full(len(model.space.numbers) + 1, ABSENT, np.int32)
        self._row_of_space_row[model.space_rows] = np.arange(len(model.space_rows))
        rows = corpus.rows[model.placements.first_placements].tolist()
        self._row_of = {
            envelope.fingerprint: row for envelope, row in zip(model.placements.envelopes, rows, strict=True)
        }

    def suggest(self, messages: Sequence[Message], count: int = SUGGESTIONS) -> list[list[Suggestion]]:
        """A message that is already filed does not speak for itself."""
        return [
            one
            for block in blocks(np.arange(len(messages)))
            for one in self._suggest([messages[at] for at in block], count)
        ]

    def _suggest(self, messages: list[Message], count: int) -> list[list[Suggestion]]:
        corpus, queries = self.model.corpus, self.queries(messages)
        topics, chances = suggest.rank_topics(self._tables, queries, self._ranker)
        chances *= len(corpus.mail) / (len(corpus.mail) + FIRST_MESSAGES)
        answers = []
        for at, day in enumerate(queries.mail.days):
            reasons = ReasonBuilder(corpus, queries[np.array([at])])
            best = [(t, chance) for t, chance in zip(topics[at], chances[at], strict=True) if self._tables.sizes[t]][
                :count
            ]
            folders = [corpus.topics[topic].folder_for(day) for topic, _ in best]
            answers.append(
                [
                    Suggestion(folder, float(chance), reasons.reason_for(topic, folder))
                    for (topic, chance), folder in zip(best, folders, strict=True)
                ]
            )
        return answers

    def queries(self, messages: Sequence[Message]) -> Queries:
        model, space, now = self.model, self.model.space, time.time()
        documents = [MAIL.terms(message, space.book) for message in messages]
        sequences = space.vocabulary.sequences(documents, grow=False)
        counts = counted(sequences)
        vectors = space.embedder.embed(MAIL.documents(sequences, counts, space.idf, self._marks, lambda: messages))
        found = space.search.nearest(vectors, MAIL.neighbours)
        envelopes = [message.envelope for message in messages]
        mail = MessageArrays(
            np.array([min(envelope.sent or now, now) / DAY for envelope in envelopes]),
            np.array([model.ties.keys_of(envelope) for envelope in envelopes]),
            self._weights(documents, counts),
        )
        own = np.array([self._row_of.get(envelope.fingerprint, ABSENT) for envelope in envelopes])
        filed = np.flatnonzero(own != ABSENT)
        left_out = membership(filed, own[filed], (len(messages), len(model.corpus.mail)))
        return Queries(mail, Neighbours(self._row_of_space_row[found.rows], found.cosines), left_out)

    def _weights(self, documents: list[list[str]], counts: sp.csr_array) -> sp.csr_array:
        """New terms keep their share of the weight, as in the replay: mail that is mostly new is a weaker case."""
        column_of, new_terms = self.model.space.vocabulary.column, Vocabulary()
        new = counted(new_terms.sequences([term for term in terms if column_of(term) is None] for terms in documents))
        idf = np.append(self.model.idf, np.full(len(new_terms), self.model.idf.max()))
        weights = MAIL.weigh(sp.hstack([counts, new], format="csr"), idf, np.append(self._marks, new_terms.marks()))
        weights.indices[weights.indices >= counts.shape[1]] = 0
        known = sp.csr_array((weights.data, weights.indices, weights.indptr), shape=counts.shape)
        known.sum_duplicates()
        return known


def load_suggester(work: Workspace) -> Suggester | None:
    """None if no mail is filed yet."""
    with work.store() as store, store.locked():
        placements = load_placements(store, work.account)
        if not len(placements.numbers):
            return None
        model = load_model(store, placements, work)
        with work.progress("Learning your habits", None):
            history = suggest.in_date_order(model.corpus)
            return Suggester(
                model, ranker_for(store, model, "suggest", lambda: suggest.fit_suggester(model.corpus, history))
            )


def inbox_mail(work: Workspace, most: int) -> list[tuple[str, Message]]:
    """(folder, message), newest first, without digests."""
    with work.store() as store, store.transaction(write=False):
        inboxes = [
            one
            for one in store.folders.present()
            if (work.account.role_of(one.folder.path) or system_use(one.folder)) == Role.INBOX
        ]
        found = [
            (one.folder.path, message)
            for one in inboxes
            for message in store.messages.read(store.mirror.newest_in(one.id, most))
        ]
    return [(folder, message) for folder, message in found if not message.envelope.is_digest][:most]


def suggest_for(work: Workspace, messages: Sequence[Message]) -> list[list[Suggestion]]:
    if (suggester := load_suggester(work)) is None:
        log.info("No mail is filed in a topic folder yet, so there is nothing to suggest.")
        return [[] for _ in messages]
    return suggester.suggest(messages)
