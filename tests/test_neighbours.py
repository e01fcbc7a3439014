import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mailaudit.embed.nearest import ABSENT, Neighbours, unit_rows
from mailaudit.index.forest import Forest
from mailaudit.index.graph import Search, updated


def vectors(count, seed=0):
    return unit_rows(np.random.default_rng(seed).normal(size=(count, 8))).astype(np.float32)


def by_brute_force(points, live, k):
    cosines = points @ points.T
    return [
        [other for other in np.argsort(-cosines[row]) if other != row and live[other]][:k] if live[row] else []
        for row in range(len(points))
    ]


def as_lists(found):
    return [[row for row in rows if row != ABSENT] for rows in found.rows]


@given(st.lists(st.lists(st.booleans(), max_size=30), min_size=1, max_size=5), st.integers(1, 6))
def test_lists_stay_exact_as_mail_comes_and_goes(steps, k):
    points, lists, was_live = vectors(30), Neighbours.none(0, k), np.zeros(0, bool)
    for step in sorted(steps, key=len):
        live = np.array(step, bool)
        lists, was_live = updated(lists, was_live, Search(points[: len(live)], live, None)), live
        assert as_lists(lists) == by_brute_force(points[: len(live)], live, k)


def test_a_saved_forest_and_recent_mail_are_searched_together(tmp_path):
    points = vectors(400)
    Forest.build(points[:300]).save(tmp_path / "forest")
    live = np.arange(400) % 10 != 0
    search = Search(points, live, Forest.load(tmp_path / "forest", 8))
    assert as_lists(updated(Neighbours.none(0, 5), np.zeros(0, bool), search)) == by_brute_force(points, live, 5)
