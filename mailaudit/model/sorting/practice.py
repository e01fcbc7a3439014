"""Filed mail that is set aside as the heap lies, so that the model can be tried on mail whose folders are known."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp

ROUNDS, MOST_ASKED = 5, 1000
# In each round some folders are taken away, so that some mail belongs in none: a fifth of them, or a tenth of many.
MANY_FOLDERS, LARGEST_TAKEN, MOST_HOMELESS = 20, 0.4, 300


@dataclass(frozen=True)
class Round:
    asked: np.ndarray  # rows
    heap: np.ndarray  # the rows that stand for it
    members: sp.csr_array  # what may speak
    gone: np.ndarray  # by topic


def rounds(days: np.ndarray, members: sp.csr_array, heap: np.ndarray) -> Iterator[Round]:
    """days: by row. heap: rows."""
    rng, filed = np.random.default_rng(0), np.flatnonzero(np.diff(members.indptr))
    filed = filed[np.argsort(days[filed], kind="stable")]
    places = np.searchsorted(days[filed], days[heap])
    sizes = np.bincount(members.indices, minlength=members.shape[1])
    turns, takeable = np.full(len(sizes), -1), np.flatnonzero(sizes * (sizes < LARGEST_TAKEN * sizes.sum()))
    turns[takeable] = rng.permutation(len(takeable)) % (ROUNDS if len(takeable) < MANY_FOLDERS else 2 * ROUNDS)
    for number, (aside, hidden) in enumerate(_set_aside(len(filed), places, rng)):
        speaks = np.ones(members.shape[0], np.float32)
        speaks[filed[hidden]] = 0
        gone = turns == number
        left = sp.csr_array(members * speaks[:, None] * ~gone)
        left.eliminate_zeros()
        homeless = np.flatnonzero(members[filed] @ ~gone == 0)
        asked = np.union1d(
            _near_the_heap(aside, places, MOST_ASKED, rng), _near_the_heap(homeless, places, MOST_HOMELESS, rng)
        )
        if left.nnz and len(asked):
            yield Round(filed[asked], filed[np.union1d(aside, homeless)], left, gone)


def _set_aside(count: int, places: np.ndarray, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Positions by date: those to ask about, and those that may not speak. places: the heap's among them."""
    positions = np.arange(count)
    # How much of the heap lies between the same two filed messages, for the usual message.
    together = int(np.median(np.bincount(places)[places]))
    stretch = int(np.clip(together, 1, max(1, count // (2 * ROUNDS))))
    if np.mean(places == count) > 0.5 or np.mean(places == 0) > 0.5:
        # It is newer than all filed mail, or older, and so has none on its far side.
        from_the_end = positions[::-1] if np.mean(places == count) > 0.5 else positions
        stretch = max(stretch, count // (4 * ROUNDS), 1)
        for stop in range(stretch, stretch * ROUNDS + 1, stretch):
            yield from_the_end[stop - stretch : stop], from_the_end[:stop]
        return
    turns = rng.permutation(count // stretch + 1)[positions // stretch] % ROUNDS
    for turn in range(ROUNDS):
        yield positions[turns == turn], positions[turns == turn]


def _near_the_heap(positions: np.ndarray, places: np.ndarray, most: int, rng: np.random.Generator) -> np.ndarray:
    first, last = np.quantile(places, [0.05, 0.95])
    outside = np.maximum(np.maximum(first - positions, positions - last), 0)
    return positions[np.argsort(outside + rng.random(len(positions)))[:most]]
