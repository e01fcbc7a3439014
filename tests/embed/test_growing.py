from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mailaudit.embed import growing
from mailaudit.embed.growing import GrowingArray, SortedTable

some = st.lists(st.integers(0, 20), max_size=8)


@given(some, st.lists(st.tuples(some, st.lists(st.integers(0, 40), max_size=3)), max_size=8))
def test_a_table_that_was_changed_in_steps_is_in_the_order_of_its_keys(first, steps):
    keys, count = dict(enumerate(first)), len(first)
    table = SortedTable(np.array(first, int), np.arange(count), -1)
    for added, removed in steps:
        with patch.object(growing, "FEWEST_MERGED", 6):
            table.add(np.array(added, int), count + np.arange(len(added)))
        table.remove(np.array(removed, int))
        keys = {value: key for value, key in (keys | dict(enumerate(added, count))).items() if value not in removed}
        count += len(added)

        before, *values, after = table.values_at(np.arange(-1, len(keys) + 1)).tolist()
        assert (before, sorted(values), after) == (-1, sorted(keys), -1)
        assert [keys[value] for value in values] == sorted(keys.values())
        for key in range(22):
            assert table.count_below(key) == sum(other < key for other in keys.values())
            assert keys.get(table.find(np.array([key]))[0]) == (key if key in keys.values() else None)


@given(some, st.lists(st.tuples(some, st.integers(0, 30))))
def test_an_array_grows_like_a_list_and_leaves_its_source_alone(first, steps):
    source, expected = np.array(first, int), first
    source.flags.writeable = False
    array = GrowingArray(source)
    for rows, kept in steps:
        with patch.object(growing, "SPARE_ROWS", 3):
            found = array.extended(np.array(rows, int), min(kept, len(expected)))
        expected = expected[:kept] + rows
        assert found.tolist() == expected
