"""From messages to the terms and vectors of a space, which it extends in memory only."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.base import Documents
from mailaudit.embed.packed import Counts, TermIndex, term_hashes
from mailaudit.embed.recipe import MAIL, TermWeights
from mailaudit.learning.counting import Chunk, count, sequences_of
from mailaudit.mail.message import Message
from mailaudit.vectors.space import Space

# Columns for the terms that come after a model is built. Beyond them, a new term is not learnt.
SPARE_TERMS = 100_000


@dataclass(frozen=True)
class Vectorised:
    counts: sp.csr_array
    weights: sp.csr_array
    vectors: np.ndarray


class Vectoriser:
    def __init__(self, space: Space, rows: int, terms: int) -> None:
        """Of the space, it uses so many rows and terms: an audit may have added more."""
        self._space, self._index, self.width = space, TermIndex(space.terms.hashes[:terms]), terms + SPARE_TERMS
        self.terms = replace(space.terms, hashes=space.terms.hashes[:terms], added=[])
        self.marks = np.pad(space.terms.marks[:terms], (0, SPARE_TERMS))
        self._rarity = np.pad(space.rarity, (0, self.width - len(space.rarity)), constant_values=space.rarity[0])
        self._counts = Counts(space.counts.cells, space.counts.bounds, self.width, np.arange(rows))

    @property
    def weights(self) -> TermWeights:
        """Of the space's rows, and then of those that were added."""
        return TermWeights(self._counts, MAIL, self._rarity, self.marks)

    def add(self, messages: Sequence[Message]) -> np.ndarray:
        """They become the next rows. Returns their vectors."""
        chunk = count(MAIL, self._space.book, messages)
        self.columns(chunk[0].decode().split("\n")[:-1])
        read = self.read(messages, chunk)
        read.counts.data[read.counts.indices == 0] = 0
        read.counts.eliminate_zeros()
        self._counts = self._counts.adding(read.counts)
        return read.vectors

    def columns(self, terms: list[str]) -> np.ndarray:
        """New terms get one, while there is room; and otherwise 0."""
        hashes, first = (
            term_hashes("".join(f"{term}\n" for term in terms).encode()),
            len(self.terms) + len(self.terms.added),
        )
        is_new = np.zeros(len(terms), bool)
        is_new[np.sort(np.unique(hashes, return_index=True)[1])] = True
        is_new &= self._index.find(hashes) == 0
        is_new[np.flatnonzero(is_new)[self.width - first :]] = False
        if new := list(compress(terms, is_new)):
            self._index.adopt(hashes[is_new])
            self.terms.added.extend(new)
            self.marks[first : first + len(new)] = [term.encode()[0] for term in new]
        return self._index.find(hashes)

    def read(self, messages: Sequence[Message], chunk: Chunk | None = None) -> Vectorised:
        """chunk: their terms, if they have been counted. Those that the space lacks share column 0."""
        space, (spelling, hashes, own) = self._space, chunk or count(MAIL, self._space.book, messages)
        columns = np.append(0, self._index.find(hashes)).astype(np.int32)
        marks = np.array([0, *(term[0] for term in spelling.split(b"\n")[:-1])], np.uint8)

        def widened(matrix: sp.csr_array) -> sp.csr_array:
            wide = sp.csr_array(
                (matrix.data.copy(), columns[matrix.indices], matrix.indptr.copy()), (len(messages), self.width)
            )
            wide.sum_duplicates()
            return wide

        weights = widened(MAIL.weigh(own, self._rarity[columns], marks))
        documents = Documents(
            weights,
            lambda: sequences_of(iter(messages), MAIL, space.book, space.terms),
            lambda: (f"{message.envelope.subject}\n{message.text}" for message in messages),
        )
        return Vectorised(widened(own), weights, space.embedder.embed(documents))
