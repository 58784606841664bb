"""Two exact counts for each pair of small integers."""

from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.table import ABSENT, HashTable, find
from crowdmt.state import State

ANY = -2
"""Stands for either integer where only the other matters. No key is made of anything lower."""


class Tally:
    def __init__(self) -> None:
        self.table = HashTable(width=2)

    def add(self, first: Array | int, second: Array | int, outcomes: Array, weight: int) -> None:
        """Count each outcome, false or true, under its pair."""
        if len(outcomes):
            keys = np.broadcast_to(_key(first, second), outcomes.shape)
            different, places = np.unique(keys, return_inverse=True)
            rows = self.table.locate(different, add=True)[places]
            np.add.at(self.table.slots.reshape(-1), 3 * rows + 1 + outcomes, weight)

    def get(self, first: int, second: int) -> tuple[int, int]:
        """How often the outcome was false, and how often true."""
        slots = self.table.slots
        row = find(slots, int(_key(first, second)))
        return (0, 0) if row == ABSENT else (slots.item(row, 1), slots.item(row, 2))

    def state(self) -> State:
        return self.table.state()

    @classmethod
    def from_state(cls, state: State) -> Self:
        tally = cls()
        tally.table = HashTable.from_state(state)
        return tally


def _key(first: Array | int, second: Array | int) -> Array | int:
    return ((first - ANY + 1) << 32) + second - ANY
