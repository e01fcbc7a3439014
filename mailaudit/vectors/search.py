"""The nearest neighbours of mail that is in no list: new mail, and mail that is asked about."""

import numpy as np

from mailaudit.embed.nearest import ABSENT, ABSENT_COSINE, Neighbours, largest, merged
from mailaudit.embed.packed import ROWS_AT_ONCE, Vectors
from mailaudit.embed.ragged import in_blocks
from mailaudit.vectors.forest import Forest


class Search:
    """Exact, but for the rows that an Annoy index holds. Rows that are added are searched beside it."""

    def __init__(self, vectors: Vectors, forest: Forest | None = None) -> None:
        self._vectors, self._forest = vectors, forest
        self._is_indexed = np.isin(np.arange(len(vectors)), forest.rows if forest else [])
        self._added = np.zeros((0, vectors.dimensions), np.float32)

    def add(self, vectors: np.ndarray) -> None:
        self._added = np.vstack([self._added, vectors])

    def vectors(self, rows: np.ndarray) -> np.ndarray:
        if (is_stored := rows < len(self._vectors)).all():
            return self._vectors[rows]
        found = np.empty((len(rows), self._vectors.dimensions), np.float32)
        found[is_stored], found[~is_stored] = (
            self._vectors[rows[is_stored]],
            self._added[rows[~is_stored] - len(self._vectors)],
        )
        return found

    def nearest(self, queries: np.ndarray, among: np.ndarray, own_rows: np.ndarray, k: int) -> Neighbours:
        """among: by row, whether it may be found. own_rows: by query, a row that may not; or ABSENT."""
        found, rest = Neighbours.none(len(queries), k), among
        # A few that are wanted would be lost among the many that the index names.
        if self._forest and 2 * np.count_nonzero(among[: len(self._is_indexed)] & self._is_indexed) > len(
            self._forest.rows
        ):
            rest = among.copy()
            rest[: len(self._is_indexed)] &= ~self._is_indexed
            found = self._forest.nearest(queries, among & ~rest, own_rows, k)
        for block in in_blocks(np.flatnonzero(rest).astype(np.int32), ROWS_AT_ONCE):
            cosines = queries @ self.vectors(block).T
            at = np.searchsorted(block, own_rows).clip(max=len(block) - 1)
            cosines[block[at] == own_rows, at[block[at] == own_rows]] = ABSENT_COSINE
            columns, best = largest(cosines, min(k, len(block)))
            found = merged(found, Neighbours(block[columns], best), k)
        return Neighbours(np.where(found.cosines > 0, found.rows, ABSENT), found.cosines.clip(0))
