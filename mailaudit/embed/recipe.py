"""What goes into a space, and how much each part counts."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import scipy.sparse as sp

from mailaudit.domain import Message
from mailaudit.embed.vocabulary import unit_sparse_rows
from mailaudit.text.subjects import bare_subject
from mailaudit.text.terms import terms

# A term's first character says which part of the message it is from. Words of the text have no mark.
PERSON, SUBJECT, SENDER_WORD = "@", "#", "~"
# What a message is about is said early; the rest is mostly quotation.
TEXT_CHARS = 4000
RECIPIENTS = 30


@dataclass(frozen=True)
class Recipe:
    name: str
    version: int  # raise it when terms or vectors would come out differently: caches are then rebuilt
    dimensions: int
    neighbours: int
    terms: Callable[[Message], list[str]]
    parts: dict[str, float] = field(default_factory=dict)  # by mark: its length beside the text's 1

    def weigh(self, counts: sp.csr_array, idf: np.ndarray, marks: np.ndarray) -> sp.csr_array:
        """Sublinear TF-IDF with each part at its own length, and then the whole at length 1."""
        part_of_mark = np.zeros(256, np.int32)
        part_of_mark[[ord(mark) for mark in self.parts]] = range(1, len(self.parts) + 1)
        lengths = np.array([1, *self.parts.values()], np.float32)
        weights = (1 + np.log(counts.data)) * idf[counts.indices]
        part = part_of_mark[marks][counts.indices]
        cell = np.repeat(np.arange(counts.shape[0], dtype=np.int32) * len(lengths), np.diff(counts.indptr)) + part
        weights *= lengths[part] / np.sqrt(np.bincount(cell, weights**2)).astype(np.float32)[cell]
        return unit_sparse_rows(sp.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape))


def _words(message: Message) -> list[str]:
    return [term for term in terms(f"{message.envelope.subject}\n{message.text}") if not term.isdigit()]


def _words_people_and_subject(message: Message) -> list[str]:
    envelope = message.envelope
    sender = envelope.sender or envelope.sender_name.lower()
    people = [
        *([f"from {sender}", sender] if sender else []),
        *([f"at {envelope.sender.partition('@')[2]}"] if envelope.sender else []),
        *([f"list {envelope.list_id}"] if envelope.list_id else []),
        *envelope.recipients[:RECIPIENTS],
    ]
    subject = terms(envelope.subject) + ([f"={bare}"] if (bare := bare_subject(envelope.subject)) else [])
    text = terms(" ".join([envelope.subject, *envelope.attachments, message.text[:TEXT_CHARS]]))
    sender_words = set(terms(f"{envelope.sender_name} {envelope.sender.rpartition('.')[0]}"))
    marked = {PERSON: people, SUBJECT: subject, SENDER_WORD: sorted(sender_words)}
    return text + [mark + term for mark, part in marked.items() for term in part]


PAPER = Recipe("paper", version=1, dimensions=100, neighbours=30, terms=_words)
MAIL = Recipe(
    "mail",
    version=1,
    dimensions=256,
    neighbours=40,
    terms=_words_people_and_subject,
    parts={PERSON: 0.7, SUBJECT: 0.6, SENDER_WORD: 0.3},
)
