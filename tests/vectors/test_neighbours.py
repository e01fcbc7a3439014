import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mailaudit.embed.nearest import ABSENT, Neighbours, nearest, unit_rows
from mailaudit.embed.packed import TermIndex, Vectors
from mailaudit.vectors import exact, forest, health, installed
from mailaudit.vectors.graph import updated


def vectors(count, dimensions=8):
    return unit_rows(np.random.default_rng(0).normal(size=(count, dimensions))).astype(np.float32)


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
        (lists, _), was_live = updated(lists, was_live, Vectors.of(points[: len(live)]), live), live
        assert as_lists(lists) == by_brute_force(points[: len(live)], live, k)


@given(st.integers(1, 400), st.integers(1, 12))
def test_the_nearest_are_found_at_any_width(count, k):
    points = vectors(count)
    found = nearest(points[:3], points, k, np.arange(min(3, count)))
    assert as_lists(found) == by_brute_force(points, [True] * count, k)[:3]


def test_annoy_and_its_pools_find_the_neighbours_among_live_rows(monkeypatch):
    monkeypatch.setattr(installed, "EXACT_BELOW", 10)
    monkeypatch.setattr(exact, "_UNPACKED_AT_ONCE", 100)
    points, live = vectors(400), np.arange(400) % 10 != 0
    lists, fault = updated(Neighbours.none(0, 5), np.zeros(0, bool), Vectors.of(points), live)
    assert (as_lists(lists), fault) == (by_brute_force(points, live, 5), "")


def test_a_forest_with_wrong_answers_spoils_no_list_that_was_good(monkeypatch):
    points, live = vectors(60), np.ones(60, bool)
    lists, _ = updated(Neighbours.none(0, 5), live[:0], Vectors.of(points[:30]), live[:30])
    monkeypatch.setattr(installed, "EXACT_BELOW", 10)
    monkeypatch.setattr(health, "annoy_fault", lambda: "")
    monkeypatch.setattr(forest, "search_all", lambda _, rows, index, found, advance: [part.fill(-1) for part in found])
    lists, fault = updated(lists, live[:30], Vectors.of(points), live)
    assert (as_lists(lists), "found only 0%" in fault) == (by_brute_force(points, live, 5), True)


def test_compact_vectors_keep_their_cosines():
    points = vectors(200, 256) * (np.arange(200) > 0)[:, None]
    unpacked = Vectors.of(points, compact=True)[:]
    assert np.abs(unpacked @ unpacked.T - points @ points.T).max() < 0.005


@given(st.lists(st.lists(st.integers(1, 50), unique=True)))
def test_terms_get_columns_in_order_of_first_sight(chunks):
    index, columns = TermIndex(np.zeros(1, np.uint64)), {0: 0}
    for chunk in chunks:
        assert index.adopt(np.array(chunk, np.uint64))[0].tolist() == [
            columns.setdefault(number, len(columns)) for number in chunk
        ]
