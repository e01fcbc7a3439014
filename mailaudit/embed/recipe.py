"""What goes into a space, and how much each part counts."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.base import Shape
from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.packed import Counts
from mailaudit.embed.phrases import Phrasebook
from mailaudit.mail.boilerplate import split_off
from mailaudit.mail.links import without_tracking
from mailaudit.mail.message import Message
from mailaudit.mail.subjects import bare_subject
from mailaudit.mail.terms import terms, tokens

# A term's first character says which part of the message it is from. Words of the text have no mark.
PERSON, SUBJECT, SENDER_WORD, SIGNATURE = "@", "#", "~", "-"
# What a message is about is said early; the rest is mostly quotation.
TEXT_CHARS = 4000
RECIPIENTS = 30
_WEIGHED_AT_ONCE = 2048


@dataclass(frozen=True)
class Recipe:
    name: str
    version: int  # raise it when terms or vectors would come out differently: caches are then rebuilt
    shape: Shape
    neighbours: int
    terms: Callable[[Message, Phrasebook], list[str]]
    parts: dict[str, float] = field(default_factory=dict)  # by mark: its length beside the text's 1
    exact: bool = False  # fitted on all the mail and kept at full precision, however much there is

    def weigh(self, counts: sp.csr_array, idf: np.ndarray, marks: np.ndarray) -> sp.csr_array:
        """Sublinear TF-IDF with each part at its own length, and then the whole at length 1."""
        part_of_mark = np.zeros(256, np.uint8)
        part_of_mark[[ord(mark) for mark in self.parts]] = range(1, len(self.parts) + 1)
        lengths, weights = np.array([1, *self.parts.values()]), np.empty(counts.nnz, np.float32)

        def weigh_from(first: int) -> None:
            ends = counts.indptr[first : first + _WEIGHED_AT_ONCE + 1]
            span, rows = slice(ends[0], ends[-1]), len(ends) - 1
            columns = counts.indices[span]
            plain = (1 + np.log(counts.data[span])) * idf[columns]
            cell = np.repeat(np.arange(rows) * len(lengths), np.diff(ends)) + part_of_mark[marks[columns]]
            squares = np.bincount(cell, plain**2, rows * len(lengths)).reshape(rows, -1)
            scales = lengths / np.sqrt(squares * ((squares > 0) @ lengths**2)[:, None] + 1e-20)
            weights[span] = plain * scales.ravel()[cell]

        on_all_cores(weigh_from, range(0, counts.shape[0], _WEIGHED_AT_ONCE))
        return sp.csr_array((weights, counts.indices, counts.indptr), shape=counts.shape)


@dataclass(frozen=True)
class TermWeights:
    """Rows of TF-IDF, worked out when they are asked for."""

    counts: Counts
    recipe: Recipe
    idf: np.ndarray
    marks: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> sp.csr_array:
        return self.recipe.weigh(self.counts[rows], self.idf, self.marks)


def words_and_phrases(message: Message, book: Phrasebook) -> list[str]:
    words = tokens(f"{message.envelope.subject}\n\n{split_off(message.text, book.boilerplate)[0]}")
    return [term for term in book.segment(words, keep_words=True) if not term.isdigit()]


def terms_of(message: Message, book: Phrasebook) -> list[str]:
    envelope = message.envelope
    sender = envelope.person or envelope.sender_name.lower()
    people = [
        *([f"from {sender}", sender] if sender else []),
        *([f"at {envelope.person.partition('@')[2]}"] if envelope.person else []),
        *([f"list {envelope.list_id}"] if envelope.list_id else []),
        *([f"named {envelope.sender_name.lower()}"] if envelope.sender_name else []),
        *(
            [f"reply to {envelope.reply_to}", f"reply at {envelope.reply_to.partition('@')[2]}"]
            if envelope.reply_to
            else []
        ),
        *dict.fromkeys((*envelope.recipients[:RECIPIENTS], *envelope.delivered_to)),
    ]
    subject = terms(envelope.subject) + ([f"={bare}"] if (bare := bare_subject(envelope.subject)) else [])
    written, signature = split_off(without_tracking(message.text)[:TEXT_CHARS], book.boilerplate)
    words = tokens("\n\n".join([envelope.subject, *envelope.attachments, written]))
    text = book.segment(words, keep_words=True)
    sender_words = set(terms(f"{envelope.sender_name} {envelope.person.rpartition('.')[0]}"))
    marked = {PERSON: people, SUBJECT: subject, SENDER_WORD: sorted(sender_words), SIGNATURE: terms(signature)}
    return text + [mark + term for mark, part in marked.items() for term in part]


PAPER = Recipe("paper", version=2, shape=Shape(400, emphasis=0.5), neighbours=30, terms=words_and_phrases, exact=True)
MAIL = Recipe(
    "mail",
    version=5,
    shape=Shape(256),
    neighbours=40,
    terms=terms_of,
    # A footer can be all that tells one mailing list from its sibling.
    parts={PERSON: 0.7, SUBJECT: 0.6, SENDER_WORD: 0.3, SIGNATURE: 0.5},
)
