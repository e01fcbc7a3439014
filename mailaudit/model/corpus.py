"""One account's filed mail, in the form that the mail model works on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.nearest import Neighbours
from mailaudit.embed.packed import Vectors
from mailaudit.folders.topics import Topic
from mailaudit.model.evidence import Queries
from mailaudit.model.placements import Envelopes
from mailaudit.model.tables import EvidenceTables, Lexicon, MessageArrays, membership


@dataclass(frozen=True)
class Corpus:
    """Copies of a message share one row. A placement is one message in one topic."""

    topics: Sequence[Topic]
    lexicon: Lexicon
    # By row:
    envelopes: Envelopes
    mail: MessageArrays
    vectors: Vectors
    neighbours: Neighbours
    # By placement:
    rows: np.ndarray
    labels: np.ndarray
    weights: np.ndarray  # of its vote; under 1 if it was not the owner's choice

    @cached_property
    def tables(self) -> EvidenceTables:
        members = membership(self.rows, self.labels, (len(self.mail), len(self.topics)), self.weights)
        members.eliminate_zeros()
        return EvidenceTables(self.mail, members, self.lexicon)

    def alone(self, rows: np.ndarray) -> sp.csr_array:
        """Leaves out each of these rows, for itself."""
        return membership(np.arange(len(rows)), rows, (len(rows), len(self.mail)))

    def queries(self, rows: np.ndarray, left_out: sp.csr_array) -> Queries:
        return Queries(self.mail[rows], Neighbours(self.neighbours.rows[rows], self.neighbours.cosines[rows]), left_out)

    def folder_of(self, row: int, topic: int) -> str:
        return self.topics[topic].folder_for(self.envelopes[row].year)
