from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.arrays import heap
from crowdmt.arrays.table import ABSENT, HashTable, combine, seed


@given(st.lists(st.lists(st.integers(1, 300), max_size=40), max_size=6))
def test_a_table_counts_as_a_counter_does_while_it_grows(batches):
    table, expected = HashTable(), Counter()
    for batch in batches:
        slots = table.locate(np.array(batch, np.int64), add=True)
        np.add.at(table.slots[:, 1], slots, 1)
        expected.update(batch)
    assert dict(table.counts().tolist()) == expected
    assert len(table) == len(expected)
    assert table.locate(np.array([301])) == ABSENT


def test_keys_from_different_seeds_differ():
    assert len({combine(seed(kind), word) for kind in range(50) for word in range(-3, 97)}) == 5000


@given(st.lists(st.integers(-99, 99)))
def test_the_heap_gives_the_highest_first(priorities):
    entries, size, found = np.empty(len(priorities), heap.ENTRY), 0, []
    for item, priority in enumerate(priorities):
        size = heap.push(entries, size, priority, item)
    while size:
        found.append(priorities[entries[0]["item"]])
        size = heap.drop_top(entries, size)
    assert found == sorted(priorities, reverse=True)
