"""Embedded mail with its neighbour lists."""

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.base import Embedder
from mailaudit.embed.nearest import ABSENT, Neighbours
from mailaudit.embed.phrases import Phrasebook
from mailaudit.embed.vocabulary import Vocabulary
from mailaudit.index.forest import Forest
from mailaudit.index.graph import Search


@dataclass(frozen=True)
class Space:
    """Rows are only ever added. One whose message is no longer filed stays, but is not live."""

    vocabulary: Vocabulary
    idf: np.ndarray  # (terms at the fit,)
    book: Phrasebook
    embedder: Embedder
    fitted: int  # how many rows there were at the fit
    numbers: np.ndarray  # (rows,) the store's numbers
    counts: sp.csr_array  # (rows, terms)
    vectors: np.ndarray  # (rows, dimensions)
    live: np.ndarray  # (rows,) filed, and with a vector that is not zero
    lists: Neighbours
    forest: Forest | None

    @property
    def search(self) -> Search:
        return Search(self.vectors, self.live, self.forest)

    def rows_of(self, numbers: np.ndarray) -> np.ndarray:
        order = np.argsort(self.numbers)
        return order[np.searchsorted(self.numbers, numbers, sorter=order)]

    def lists_among(self, rows: np.ndarray) -> Neighbours:
        """The lists of these rows, renumbered by position in rows."""
        position = np.full(len(self.numbers) + 1, ABSENT, np.int32)
        position[rows] = np.arange(len(rows))
        return Neighbours(position[self.lists.rows[rows]], self.lists.cosines[rows])
