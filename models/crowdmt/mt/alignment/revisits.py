"""When a pair is worth aligning again: once the model has seen twice the pairs that it had then."""

from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column
from crowdmt.state import State

GROWTH = 2
SETTLED_PAIRS = 100_000
"""An alignment made with this many pairs known is kept for good."""
MAX_BATCH = 4096
_NOT_WAITING = -1


class RevisitQueue:
    """Pairs in the order they were aligned, which is also the order in which they fall due.

    Each doubling revisits the pairs before it, so there are about two revisits for each pair.
    """

    def __init__(self) -> None:
        self._queue = Column(np.int64)
        self._due_at = Column(np.int64)  # by place in the queue
        self._places = Column(np.int64)  # by pair: the one place at which it still waits
        self._head = 0
        self._seen = 0

    def aligned(self, pairs: Array, first_time: int, to_come: int = 0) -> None:
        """Note that `pairs` were aligned, `first_time` of them never before.

        `to_come` new pairs were aligned jointly with them, and will be noted next.
        """
        self._seen += first_time
        self.drop(pairs)
        # The queue stays in order even if those never come.
        due_at = max([GROWTH * (self._seen + to_come), *self._due_at.view[-1:].tolist()])
        if self._seen + to_come < SETTLED_PAIRS:
            self._places.view[pairs] = len(self._queue) + np.arange(len(pairs))
            self._queue.extend(pairs)
            self._due_at.extend(np.full(len(pairs), due_at))

    def drop(self, pairs: Array) -> None:
        self._places.grow_to(int(pairs.max(initial=-1)) + 1)
        self._places.view[pairs] = _NOT_WAITING
        while self._head < len(self._queue):
            waiting = self._waiting(self._head + (MAX_BATCH if len(pairs) > 1 else 1))
            if waiting.any():
                self._head += int(waiting.argmax())
                break
            self._head += len(waiting)

    def due(self) -> Array:
        due_at = self._due_at.view
        if self._head == len(due_at) or due_at[self._head] > self._seen:
            return np.zeros(0, np.int64)
        # Pairs not yet due come too, since an early mistake that the rest have copied is only
        # undone if they all start afresh. Those aligned just now would gain nothing.
        end = min(int(np.searchsorted(due_at, GROWTH * self._seen)), self._head + MAX_BATCH)
        return np.sort(self._queue.view[self._head : end][self._waiting(end)])

    def _waiting(self, end: int) -> Array:
        pairs = self._queue.view[self._head : end]
        return np.asarray(self._places.view[pairs] == self._head + np.arange(len(pairs)))

    def state(self) -> State:
        return {
            "queue": self._queue.state(),
            "due_at": self._due_at.state(),
            "places": self._places.state(),
            "head": self._head,
            "seen": self._seen,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        queue = cls()
        queue._queue = Column.from_state(state["queue"])
        queue._due_at = Column.from_state(state["due_at"])
        queue._places = Column.from_state(state["places"])
        queue._head, queue._seen = state["head"], state["seen"]
        return queue
