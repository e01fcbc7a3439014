"""Embedded mail with its neighbour lists."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from mailaudit.embed.base import Embedder
from mailaudit.embed.nearest import ABSENT, Neighbours
from mailaudit.embed.packed import ROWS_AT_ONCE, Counts, Terms, Vectors
from mailaudit.embed.phrases import Phrasebook
from mailaudit.vectors.forest import Forest
from mailaudit.vectors.installed import can_keep_an_index
from mailaudit.vectors.search import Search


@dataclass(frozen=True)
class Space:
    """Rows are only ever added. One whose message is no longer filed stays, but is not live."""

    maker: str  # changes whenever the same mail would be placed differently
    fit: str  # changes with each fit. Until then, rows and terms keep their places
    terms: Terms
    rarity: np.ndarray  # of the terms that there were at the fit
    book: Phrasebook
    embedder: Embedder
    numbers: np.ndarray  # (rows,) the store's numbers
    counts: Counts
    vectors: Vectors
    live: np.ndarray  # (rows,) filed, and with a vector that is not zero
    lists: Neighbours
    index: tuple[Path, np.ndarray] | None  # Annoy's file, and the row of each of its items

    def search(self, rows: int) -> Search:
        """Among so many of its first rows."""
        vectors, forest = self.vectors.only(np.arange(rows)), None
        if self.index and can_keep_an_index():
            forest = Forest(*self.index, self.vectors, self.lists.rows)
        return Search(vectors, forest)

    def rows_of(self, numbers: np.ndarray) -> np.ndarray:
        order = np.argsort(self.numbers, kind="stable")
        return order[np.searchsorted(self.numbers[order], numbers)]

    def lists_among(self, rows: np.ndarray) -> Neighbours:
        """The lists of these rows, renumbered by position in rows."""
        position = np.full(len(self.numbers) + 1, ABSENT, np.int32)
        position[rows] = np.arange(len(rows))
        lists = Neighbours.none(len(rows), self.lists.rows.shape[1])
        for start in range(0, len(rows), ROWS_AT_ONCE):
            span = slice(start, start + ROWS_AT_ONCE)
            lists.rows[span], lists.cosines[span] = (
                position[self.lists.rows[rows[span]]],
                self.lists.cosines[rows[span]],
            )
        return lists
