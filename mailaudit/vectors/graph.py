"""Each filed message's nearest neighbours, updated only where mail changed."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mailaudit.embed.cores import on_all_cores
from mailaudit.embed.nearest import ABSENT, ABSENT_COSINE, Neighbours, merged, nearest
from mailaudit.embed.packed import ROWS_AT_ONCE, Vectors
from mailaudit.embed.ragged import in_blocks
from mailaudit.vectors import health, installed
from mailaudit.vectors.exact import nearest_among
from mailaudit.vectors.forest import grown

Advance = Callable[[int], None]


def updated(
    lists: Neighbours,
    was_live: np.ndarray,
    vectors: Vectors,
    live: np.ndarray,
    advance: Advance = lambda rows: None,
    index: Callable[[], Any] | None = None,
) -> tuple[Neighbours, str | None]:
    """Lists for live, from lists that were right for was_live. Rows may have been added at the end.

    index: gives Annoy's index of the live rows.
    Also returns what is wrong with Annoy, or None if there was no call for it.
    """
    k, members, fault = lists.rows.shape[1], np.flatnonzero(live), None
    found = Neighbours.none(len(live), k)
    found.rows[: len(was_live)], found.cosines[: len(was_live)] = lists
    joined = live & ~np.append(was_live, np.zeros(len(live) - len(was_live), bool))
    stale = joined.copy()
    if (was_live & ~live[: len(was_live)]).any():
        stale |= live & ~np.append(live, True)[found.rows].all(axis=1)
    found.rows[~live], found.cosines[~live] = ABSENT, ABSENT_COSINE
    if stale.sum() >= installed.EXACT_BELOW and installed.annoy_is_installed():
        fault = health.search_with_annoy(
            vectors, members, index or partial(grown, vectors.only(members)), found, advance
        )
        if not fault:
            return found, fault
        stale = live  # it may have written over good lists
    for block in in_blocks(np.flatnonzero(stale), 2 * ROWS_AT_ONCE):
        found.rows[block], found.cosines[block] = nearest_among(vectors, members, block, k)
        advance(len(block))
    for newcomers in in_blocks(np.flatnonzero(joined), ROWS_AT_ONCE):
        _admit(newcomers, np.flatnonzero(live & ~stale), vectors, found)
    return found, fault


def _admit(newcomers: np.ndarray, others: np.ndarray, vectors: Vectors, lists: Neighbours) -> None:
    k, new = lists.rows.shape[1], vectors[newcomers]

    def offer(block: np.ndarray) -> None:
        own = vectors[block]
        is_reached = (own @ new.T).max(axis=1) > lists.cosines[block, -1]
        near, reached = nearest(own[is_reached], new, k), block[is_reached]
        offered = Neighbours(np.append(newcomers, ABSENT)[near.rows], near.cosines)
        lists.rows[reached], lists.cosines[reached] = merged(
            Neighbours(lists.rows[reached], lists.cosines[reached]), offered, k
        )

    on_all_cores(offer, in_blocks(others, ROWS_AT_ONCE))
