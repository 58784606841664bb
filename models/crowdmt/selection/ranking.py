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
_FIRST_LOOK = 64

Priorities = Callable[[Array], Array]


class Ranking:
    """`bounds` holds for every sentence; the shortlist has all whose priority may reach `level`."""

    def __init__(self, bounds: Array) -> None:
        self._bounds = bounds
        self._shortlist = np.zeros(0, np.int64)
        self._level = np.inf

    def among(self, allowed: Array) -> "Ranking":
        return Ranking(np.where(allowed, self._bounds, CLOSED))

    def best(self, priorities: Priorities) -> tuple[int, float] | None:
        """The sentence of highest priority (the earliest of equals), unless all are `CLOSED`."""
        bounds = self._bounds
        while True:
            known = bounds[self._shortlist]
            listed = known >= self._level
            self._shortlist, known = self._shortlist[listed], known[listed]
            if len(known):
                # Looking just past the leader settles a long run of ties without scoring it all.
                leader = int(known.argmax())
                first = self._shortlist[leader : leader + _FIRST_LOOK]
                bounds[first] = fresh = priorities(first)
                if fresh.max() == known[leader]:
                    return int(first[fresh.argmax()]), float(known[leader])
                rivals = self._shortlist[known >= fresh.max()]
            else:
                highest = bounds.max(initial=CLOSED)
                if highest == CLOSED:
                    return None
                self._level = _SHORTLIST_SHARE * highest
                self._shortlist = rivals = np.flatnonzero(bounds >= self._level)
            bounds[rivals] = fresh = priorities(rivals)
            if fresh.max() >= self._level:
                return int(rivals[fresh.argmax()]), float(fresh.max())
