"""Translates between the journal's ids for rows and the dense numbers that models use."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column
from crowdmt.arrays.table import HashTable
from crowdmt.state import State
from crowdmt_streams.events.base import RowId

FIRST, COUNT = 1, 2


class RowNumbers:
    """Numbers rows from 0 in the order in which they take effect."""

    def __init__(self) -> None:
        self._by_position = HashTable(width=2)
        self._positions = Column(np.int64)

    def __len__(self) -> int:
        return len(self._positions)

    def add(self, position: int, rows: int) -> range:
        first = len(self)
        [slot] = self._by_position.locate(np.array([position], np.int64), add=True)
        self._by_position.slots[slot, [FIRST, COUNT]] = first, rows
        self._positions.extend(np.full(rows, position))
        return range(first, first + rows)

    def at(self, position: int, row: int | None = None) -> Array:
        """The numbers of the rows that the entry at `position` brought, if any; or of one row."""
        [slot] = self._by_position.locate(np.array([position], np.int64))
        first, rows = self._by_position.slots[slot, [FIRST, COUNT]] if slot >= 0 else (0, 0)
        numbers = np.arange(first, first + rows, dtype=np.int64)
        return numbers if row is None else numbers[row : row + 1]

    def knows(self, ids: Sequence[RowId]) -> bool:
        positions = np.array([position for position, _ in ids], np.int64)
        return bool((self._by_position.locate(positions) >= 0).all())

    def numbers(self, ids: Sequence[RowId]) -> Array:
        """The numbers of rows that have been added."""
        positions, rows = np.array(ids, np.int64).reshape(-1, 2).T.copy()
        return np.asarray(self._first(positions) + rows)

    def ids(self, numbers: Array | Sequence[int]) -> list[RowId]:
        numbers = np.asarray(numbers, np.int64)
        positions = self._positions.view[numbers]
        rows = numbers - self._first(positions)
        return list(zip(positions.tolist(), rows.tolist(), strict=True))

    def _first(self, positions: Array) -> Array:
        return np.asarray(self._by_position.slots[self._by_position.locate(positions), FIRST])

    def state(self) -> State:
        return {"by_position": self._by_position.state(), "positions": self._positions.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        rows = cls()
        rows._by_position = HashTable.from_state(state["by_position"])
        rows._positions = Column.from_state(state["positions"])
        return rows
