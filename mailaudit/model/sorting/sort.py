"""The best folder for each message of a heap."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from mailaudit.model.evidence import Evidence
from mailaudit.model.ranker import Ranker
from mailaudit.model.sorting.guesses import Guesses
from mailaudit.model.sorting.practice import ROUNDS, rounds
from mailaudit.model.sorting.shelf import Seen, Shelf
from mailaudit.model.sorting.trust import HOMELESS, RIGHT, WRONG, Trust, weigh
from mailaudit.model.tables import Lexicon, MessageArrays

AT_ONCE = 2048


def sort_heap(
    mail: MessageArrays,
    lexicon: Lexicon,
    members: sp.csr_array,
    proven: np.ndarray,
    heap: np.ndarray,
    advance: Callable[[int], None] = lambda count: None,
) -> tuple[np.ndarray, Trust]:
    """Each one's topic.

    members: as for EvidenceTables.
    proven: by row, whether the owner put it there, so that the model may be tried on it. heap: rows.
    """
    tried, truths, homeless = [], [], []
    for one in rounds(mail.days, members, heap):
        if len(asked := one.asked[proven[one.asked]]):
            tried.append(seen := Shelf(mail, one.members, lexicon, one.heap).look_up(asked))
            homes = members[asked].toarray() * ~one.gone > 0
            truths.append(np.take_along_axis(homes, seen.evidence.topics, 1))
            homeless.append(~homes.any(axis=1))
    ranker = _fitted(tried, truths)
    # Of a heap that outnumbers the practice's, every message would have close company.
    mates = np.random.default_rng(0).permutation(np.unique(heap))[: max(1, members.nnz // (ROUNDS - 1))]
    shelf, parts = Shelf(mail, members, lexicon, mates), []
    for rows in np.split(heap, range(AT_ONCE, len(heap), AT_ONCE)):
        parts.append(Guesses.of(shelf.look_up(rows), ranker))
        advance(len(rows))
    guesses = Guesses.joined(parts)
    if not tried:
        return guesses.topics, Trust.without_practice(guesses)
    seen = Seen.joined(tried)
    practice = Guesses.of(seen, ranker)
    is_right = (np.concatenate(truths) & (seen.evidence.topics == practice.topics[:, None])).any(axis=1)
    outcomes = np.where(is_right, RIGHT, np.where(np.concatenate(homeless), HOMELESS, WRONG))
    return guesses.topics, weigh(practice, outcomes, guesses)


def _fitted(tried: list[Seen], truths: list[np.ndarray]) -> Ranker:
    if not any(truth.any() for truth in truths):
        return Ranker.untrained()
    evidence, truth = Seen.joined(tried).evidence, np.concatenate(truths)
    usable = truth.any(axis=1)
    return Ranker.fit(Evidence(*(part[usable] for part in vars(evidence).values())), truth[usable].argmax(axis=1))
