"""A binary max-heap of integers, in an array of `ENTRY` records whose size the caller tracks."""

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import inlined_step

ENTRY = np.dtype([("priority", np.float32), ("item", np.int32)], align=True)


@inlined_step
def push(heap: Array, size: int, priority: float, item: int) -> int:
    """Add an item, and return the new size."""
    hole = size
    while hole > 0 and heap[(hole - 1) // 2]["priority"] < priority:
        heap[hole] = heap[(hole - 1) // 2]
        hole = (hole - 1) // 2
    heap[hole]["priority"] = priority
    heap[hole]["item"] = item
    return size + 1


@inlined_step
def drop_top(heap: Array, size: int) -> int:
    """Remove `heap[0]`, and return the new size."""
    size -= 1
    hole, child = 0, 1
    while child < size:
        if child + 1 < size and heap[child + 1]["priority"] > heap[child]["priority"]:
            child += 1
        if heap[child]["priority"] <= heap[size]["priority"]:
            break
        heap[hole] = heap[child]
        hole, child = child, 2 * child + 1
    heap[hole] = heap[size]
    return size
