"""Translates between the journal's ids for rows and the dense numbers that models use."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column
from crowdmt.state import State
from crowdmt_streams.events.base import RowId


class RowNumbers:
    """Numbers rows from 0 in the order in which they take effect.

    Layout: by entry, in order of position, its position, its first number and its number of rows.
    """

    def __init__(self) -> None:
        self._entries = Column(np.int64)
        self._firsts = Column(np.int64)
        self._sizes = Column(np.int64)
        self._positions = Column(np.int64)  # by number

    def __len__(self) -> int:
        return len(self._positions)

    def add(self, position: int, rows: int) -> range:
        # Only a chunk is out of order, by the entries between it and its commit.
        first, place = len(self), int(self._entries.view.searchsorted(position))
        self._entries.insert(place, position)
        self._firsts.insert(place, first)
        self._sizes.insert(place, rows)
        self._positions.extend(np.full(rows, position))
        return range(first, first + rows)

    def at(self, position: int, row: int | None = None) -> Array:
        """The numbers of the rows that the entry at `position` brought, if any; or of one row."""
        entry = slice(*self._entries.view.searchsorted([position, position + 1]))
        numbers = self._firsts.view[entry].sum() + np.arange(self._sizes.view[entry].sum())
        return np.asarray(numbers if row is None else numbers[row : row + 1])

    def knows(self, ids: Sequence[RowId]) -> bool:
        entries, positions = self._entries.view, [position for position, _ in ids]
        ends = entries.searchsorted(positions, side="right")
        return bool((ends > entries.searchsorted(positions)).all())

    def numbers(self, ids: Sequence[RowId]) -> Array:
        """The numbers of rows that have been added."""
        positions, rows = np.array(ids, np.int64).reshape(-1, 2).T
        return np.asarray(self._first(positions) + rows)

    def ids(self, numbers: Array | Sequence[int]) -> list[RowId]:
        numbers = np.asarray(numbers, np.int64)
        positions = self._positions.view[numbers]
        rows = numbers - self._first(positions)
        return list(zip(positions.tolist(), rows.tolist(), strict=True))

    def _first(self, positions: Array) -> Array:
        return np.asarray(self._firsts.view[self._entries.view.searchsorted(positions)])

    def state(self) -> State:
        return {name: column.state() for name, column in vars(self).items()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        rows = cls()
        vars(rows).update({name: Column.from_state(state[name]) for name in vars(rows)})
        return rows
