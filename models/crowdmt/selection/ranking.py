"""The best sentence under falling priorities, found without scoring the whole pool again.

Since a priority never rises, its last known value is an upper bound (Minoux's lazy greedy
method, 1978). Only sentences whose bound is near the top are scored again, many at a time and in
storage order, which is several times faster than popping them from a heap.
"""

from collections.abc import Callable

import numpy as np

from crowdmt.arrays.columns import Array

CLOSED = -1.0
_SHORTLIST_SHARE = 0.8
SHORTLIST_SIZE = 2048

Priorities = Callable[[Array], Array]


class Ranking:
    """Sentences rank by priority, then by age. All that may rank above `_last` are shortlisted."""

    def __init__(self, bounds: Array) -> None:
        self._bounds = bounds
        self._shortlist = np.zeros(0, np.int64)
        self._last = (np.inf, 0)

    def among(self, allowed: Array) -> "Ranking":
        return Ranking(np.where(allowed[: len(self._bounds)], self._bounds, CLOSED))

    def best(self, priorities: Priorities) -> tuple[int, float] | None:
        """The first sentence and its priority, unless all are `CLOSED`."""
        bounds = self._bounds
        while True:
            if len(self._shortlist):
                known = bounds[self._shortlist]
                leader = self._shortlist[known.argmax(axis=0, keepdims=True)]
                bounds[leader] = fresh = priorities(leader)
                if fresh[0] == known.max():
                    return int(leader[0]), float(fresh[0])
                rivals = self._shortlist[known >= fresh[0]]
                bounds[rivals] = priorities(rivals)
                self._prune()
            else:
                highest = bounds.max(initial=CLOSED)
                if highest == CLOSED:
                    return None
                self._last = (_SHORTLIST_SHARE * highest, len(bounds))
                self._shortlist = np.flatnonzero(bounds >= self._last[0])
                bounds[self._shortlist] = priorities(self._shortlist)
                self._prune()

    def close(self, sentence: int) -> None:
        self._bounds[sentence] = CLOSED
        self._prune()

    def _prune(self) -> None:
        level, age = self._last
        known = self._bounds[self._shortlist]
        listed = (known > level) | ((known == level) & (self._shortlist <= age))
        self._shortlist, known = self._shortlist[listed], known[listed]
        if len(known) > SHORTLIST_SIZE:
            level = np.partition(known, -SHORTLIST_SIZE)[-SHORTLIST_SIZE]
            room = SHORTLIST_SIZE - np.count_nonzero(known > level)
            self._last = (level, self._shortlist[known == level][room - 1])
            self._prune()
