import gc

import numpy as np

from mailaudit.embed.vocabulary import Vocabulary
from mailaudit.model.tables import membership
from mailaudit.store.cache import Cache


def test_drafts_that_were_cut_off_do_not_pile_up(tmp_path):
    cache = Cache(tmp_path)
    cache.save({}, {"kept": np.ones(3)})
    for _ in range(3):
        cache.draft().put("lost", np.zeros(3))
    assert len(list(tmp_path.glob("lost*"))) == 1
    assert cache.load().array("kept").tolist() == [1, 1, 1]


def test_pairs_of_row_and_topic_stay_apart_beyond_32_bits():
    rows, topics = np.array([0, 1 << 18], np.int32), np.zeros(2, np.int32)
    assert membership(rows, topics, (1 << 19, 1 << 14)).nnz == 2


def test_a_vocabulary_is_freed_without_the_collector_of_cycles():
    gc.collect()
    gc.disable()
    try:
        Vocabulary().sequences([["one", "two"]] * 2)
        assert gc.collect() == 0
    finally:
        gc.enable()
