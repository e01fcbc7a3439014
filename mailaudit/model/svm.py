"""A linear SVM that learns one message at a time, by passive-aggressive steps. A step is kept, so it can be undone."""

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.ragged import narrowed
from mailaudit.model.term_table import TermTable

# A message's own topic is pushed up to 1, and so many of its rivals down to 0.
RIVALS, LONGEST_STEP, SHORTEST_STEP = 4, 1.5, 0.03
SPARE_ROWS = 2000
STEP = np.dtype([("topic", np.int32), ("length", np.float32)])


class Svm:
    def __init__(self, weights: sp.csr_array, steps: np.ndarray) -> None:
        """weights: (terms, topics). steps: (rows, 1 + RIVALS) of STEP."""
        self.weights, self.steps = TermTable(weights), steps

    @classmethod
    def untrained(cls, terms: int, topics: int) -> "Svm":
        return cls(sp.csr_array((terms, topics), dtype=np.float32), np.zeros((0, 1 + RIVALS), STEP))

    def margins(self, terms: sp.csr_array, own_rows: np.ndarray) -> np.ndarray:
        """(messages, topics). own_rows: of those that it may have learnt, which do not speak for themselves; or -1."""
        margins, known = self.weights.times(terms), np.flatnonzero((own_rows >= 0) & (own_rows < len(self.steps)))
        steps = self.steps[own_rows[known]]
        np.subtract.at(margins, (known[:, None], steps["topic"]), steps["length"])
        return margins

    def learn(self, rows: np.ndarray, terms: sp.csr_array, homes: sp.csr_array) -> None:
        """In the order given, and in place of what these rows taught before. homes: (rows, topics)."""
        # Those of a restored model are mapped from a file.
        if rows.max() >= len(self.steps) or not self.steps.flags.writeable:
            self.steps = np.pad(self.steps, ((0, max(0, rows.max() + SPARE_ROWS - len(self.steps))), (0, 0)))
        if self.steps[rows]["length"].any():
            self.weights.add(terms, -self._as_matrix(rows, homes.shape[1]))
            self.steps[rows] = 0
        if not homes.nnz:
            return
        own_terms = narrowed(terms)[0]
        margins, likeness = self.weights.times(terms), (own_terms @ own_terms.T).toarray()
        for at in np.flatnonzero(np.diff(homes.indptr)).tolist():
            own, first = homes.indices[homes.indptr[at] : homes.indptr[at + 1]], homes.indptr[at]
            # A correction is pushed further, and what mailaudit filed unseen less far.
            up = min(LONGEST_STEP, max(0, 1 + (homes.data[first] > 1) / 2 - margins[at, own[0]]))
            lengths = -margins[at].clip(0, LONGEST_STEP)
            lengths[own] = 0
            topics = np.append(own[0], np.argsort(lengths, kind="stable")[:RIVALS])
            lengths = np.append(up, lengths[topics[1:]]) * min(1, homes.data[first])
            lengths[np.abs(lengths) < SHORTEST_STEP] = 0
            step = self.steps[rows[at], : len(topics)]
            step["topic"], step["length"] = topics, lengths
            taken = lengths != 0
            margins[at + 1 :, topics[taken]] += likeness[at + 1 :, at, None] * lengths[taken]
        self.weights.add(terms, self._as_matrix(rows, homes.shape[1]))

    def _as_matrix(self, rows: np.ndarray, topics: int) -> sp.csr_array:
        steps = self.steps[rows]
        at, slot = steps["length"].nonzero()
        cells = (at.astype(np.int32), steps["topic"][at, slot])
        return sp.csr_array((steps["length"][at, slot], cells), (len(rows), topics))
