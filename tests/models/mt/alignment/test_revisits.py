import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.mt.alignment.revisits import MAX_BATCH, SETTLED_PAIRS, RevisitQueue


def drain(queue):
    revisited = []
    while len(due := queue.due()):
        assert len(due) <= MAX_BATCH
        revisited += due.tolist()
        queue.aligned(due, 0)
    return revisited


@given(st.lists(st.integers(1, 9) | st.integers(1, 9000), max_size=30))
def test_a_few_revisits_for_each_pair(batches):
    queue, seen, revisits = RevisitQueue(), 0, 0
    for size in batches:
        queue.aligned(np.arange(seen, seen + size), size)
        seen += size
        revisits += len(drain(queue))
    assert revisits <= 3 * seen


def test_pairs_fall_due_when_the_model_has_doubled_unless_dropped():
    queue = RevisitQueue()
    queue.aligned(np.arange(100), 100)
    queue.aligned(np.arange(100, 199), 99)
    assert drain(queue) == []
    queue.aligned(np.array([199]), 1)
    queue.drop(np.array([0, 50]))
    restored = RevisitQueue.from_state(queue.state())
    assert drain(restored) == [pair for pair in range(1, 199) if pair != 50]


def test_pairs_aligned_by_a_large_model_are_settled():
    queue = RevisitQueue()
    for batch in np.arange(3 * SETTLED_PAIRS).reshape(3, -1):
        queue.aligned(batch, len(batch))
    assert drain(queue) == []
