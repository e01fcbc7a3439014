"""What keeps like mail together."""

import numpy as np
import scipy.sparse as sp

from mailaudit.embed.nearest import unit_rows
from mailaudit.proposer.clusters import NOWHERE, Clusters
from mailaudit.proposer.space import neighbours


def vectors(rows):
    return sp.csr_array(unit_rows(np.array(rows, np.float32)))


def test_of_equally_like_mail_the_nearest_is_that_of_the_same_season():
    graph = neighbours(vectors([[1]] * 4), np.arange(4), np.array([0.0, 300, 3, 310]), 1)
    assert graph.indices.tolist() == [2, 3, 0, 1]


def test_a_message_far_from_the_centre_follows_its_neighbour_and_one_without_any_stays():
    first, second = [[1, 0, 0, 0, 0]] * 19 + [[1, 0, 1, 0, 0]], [[0, 1, 0, 0, 0]] * 20
    aside, stranger = [0, 0, 1, 0, 0], [0, 0, 0, 0, 1]
    labels = Clusters(vectors([*first, *second, aside, stranger]), np.arange(42), np.zeros(42), 5, 10).labels
    assert NOWHERE != labels[0] != labels[20] != NOWHERE
    assert labels.tolist() == [labels[0]] * 20 + [labels[20]] * 20 + [labels[0], NOWHERE]
