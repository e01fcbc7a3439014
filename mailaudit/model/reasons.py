"""The reasons for findings and suggestions."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mailaudit.embed.nearest import ABSENT
from mailaudit.embed.packed import ROWS_AT_ONCE
from mailaudit.embed.ragged import in_blocks
from mailaudit.folders.topics import Topic
from mailaudit.model.evidence import Queries
from mailaudit.model.placements import Envelopes
from mailaudit.model.suggestion import Example, Reason
from mailaudit.model.tables import EvidenceTables
from mailaudit.model.ties import NO_KEY, TIES
from mailaudit.model.wording import (
    EXAMPLES,
    MOST_SIMILAR,
    PHRASES,
    SIMILAR,
    TIE_WORDS,
    Fact,
    best_wording,
    facts_for,
)

# Below this cosine, nobody would call two messages similar.
ALIKE_FROM = 0.3


class ReasonBuilder:
    """What the filed mail says about one message."""

    def __init__(self, tables: EvidenceTables, topics: Sequence[Topic], envelopes: Envelopes, query: Queries) -> None:
        """envelopes: by row. query: holds that one message."""
        self._tables, self._topics, self._envelopes, self._query = tables, topics, envelopes, query
        rows, cosines = query.allowed(query.neighbours.rows)[0], query.neighbours.cosines[0]
        alike = np.flatnonzero((rows != ABSENT) & tables.is_filed[rows] & (cosines >= ALIKE_FROM))
        self._near, self._cosines = rows[alike], cosines[alike]
        self._homes = tables.members[self._near].toarray() > 0

    def reason_for(self, topic: int, folder: str, instead_of: tuple[int, str] | None = None) -> Reason:
        """instead_of: the topic and folder where the message is now."""
        top = self._near[:SIMILAR]
        claims = [Fact(int(self._homes[:SIMILAR, topic].sum()), len(top), MOST_SIMILAR)]
        claims += [Fact(int(np.count_nonzero(homes == topic)), total, words) for homes, total, words in self._tied]
        phrases = self._phrases(topic)
        facts = facts_for(claims, folder, phrases)
        if instead_of and len(top) > 1 and not self._homes[:SIMILAR, instead_of[0]].any():
            facts.insert(1, f"None of the {len(top)} most similar is in {instead_of[1]}.")
        examples = (self._example(at, topic) for at in np.flatnonzero(self._homes[:, topic])[:EXAMPLES])
        return Reason(tuple(facts), tuple(examples), phrases)

    def reason_against(self, topic: int, folder: str) -> Reason:
        """Facts that a search of the folder confirms."""
        own = self._query.left_out.indices
        others = np.setdiff1d(self._tables.members[:, [topic]].nonzero()[0], own)
        words, facts = self._phrases(None, foreign_to=others), []
        if words:
            listed = " or ".join(filter(None, [", ".join(f"“{word}”" for word in words[:-1]), f"“{words[-1]}”"]))
            facts.append(f"None of the {len(others):,} other messages in {folder} speaks of {listed}.")
        sender, senders = self._envelopes[own[0]].author, self._tables.mail.keys[:, TIES.index("sender")]
        if sender and len(own) == 1 and senders[own[0]] not in senders[others]:
            facts.append(f"It is the only message from {sender} in {folder}.")
        nearest = self.nearest(EXAMPLES)
        if elsewhere := list(dict.fromkeys(example.folder for example in nearest)):
            facts.append(f"The mail most like it is in {' and '.join(elsewhere)}.")
        return Reason(tuple(facts) or ("Hardly any of your filed mail resembles it.",), nearest, self._phrases(None))

    def nearest(self, count: int) -> tuple[Example, ...]:
        homes = ((at, int(topics.argmax())) for at, topics in enumerate(self._homes[:count]))
        return tuple(self._example(at, topic) for at, topic in homes if self._topics[topic].folders)

    def _example(self, at: int, topic: int) -> Example:
        envelope = self._envelopes[self._near[at]]
        return Example(envelope, self._topics[topic].folder_for(envelope.year), float(self._cosines[at]))

    @cached_property
    def _term_counts(self) -> np.ndarray:
        return self._tables.term_table.of(self._query.mail.terms.indices)

    @cached_property
    def _tied(self) -> list[tuple[np.ndarray, int, str]]:
        """For each tie: the topics of the other messages that share it, how many they are, and the words for them."""
        found: list[tuple[np.ndarray, str]] = []
        for tie, words in TIE_WORDS.items():
            if self._query.mail.keys[0, TIES.index(tie)] != NO_KEY:
                rows = self._tables.all_tied(tie, self._query.mail)
                # Not setdiff1d, which is slow for the whole of a large list.
                rows = np.sort(rows[~np.isin(rows, self._query.left_out.indices)])
                if not any(np.array_equal(rows, earlier) for earlier, _ in found):
                    found.append((rows, words))
        return [(self._tables.members[rows].indices, len(rows), words) for rows, words in found]

    def _phrases(self, topic: int | None, foreign_to: np.ndarray | None = None) -> tuple[str, ...]:
        """The message's phrases that are most the topic's own; without a topic, its weightiest.

        foreign_to: rows that may not have them.
        """
        columns, weights = self._query.mail.terms.indices, self._query.mail.terms.data
        if topic is not None:
            inside = self._term_counts[:, topic]
            share = inside / (self._tables.term_totals[columns] + 2)
            usual = self._tables.sizes[topic] / self._tables.sizes.sum()
            weights = weights * (share - usual) * np.log1p(inside) * (inside > 1)
        if foreign_to is not None:
            blocks = in_blocks(foreign_to, ROWS_AT_ONCE)
            holders = (self._tables.mail.holding(block)[:, columns].sum(axis=0) for block in blocks)
            weights = weights * (sum(holders, np.zeros(len(columns))) == 0)
        ranked = (self._tables.lexicon.terms[columns[at]] for at in np.argsort(-weights) if weights[at] > 0)
        return best_wording(ranked, PHRASES)
