"""An open-addressing hash table from 64-bit keys to rows of integers.

Layout: `slots` is an int64 array of shape (a power of two, 1 + width). Column 0 holds the key, or
`EMPTY`; the rest are the caller's, and start at zero. A key and its values share a cache line.
The last row is never hashed to: it holds the number of keys, so kernels need only this array.
"""

from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.kernel import inlined_step, lean_kernel
from crowdmt.arrays.prefetch import prefetch
from crowdmt.state import State

EMPTY = 0
ABSENT = -1
MAX_LOAD = 0.75
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_HALF_WORD = np.uint64(32)
_KEYS_AHEAD = 12


@lean_kernel
def combine(key: int, value: int) -> int:
    """Extend a key by one integer, as in hashing an n-gram word by word. Never `EMPTY`.

    Start from one constant, or from `seed`: keys started from different small integers collide.
    """
    mixed = (np.uint64(key) ^ (np.uint64(value) + _GOLDEN_RATIO)) * _GOLDEN_RATIO
    mixed = (mixed ^ (mixed >> _HALF_WORD)) * _GOLDEN_RATIO
    return np.int64(mixed | np.uint64(1))  # type: ignore[return-value]


@inlined_step
def seed(value: int) -> int:
    """The start of a key, different for each small integer."""
    return np.int64(value) << 32  # type: ignore[return-value]


@inlined_step
def _home(slots: Array, key: int) -> int:
    mask = len(slots) - 2
    return np.int64((np.uint64(key) * _GOLDEN_RATIO) >> _HALF_WORD) & mask  # type: ignore[return-value]


@inlined_step
def expect(slots: Array, keys: Array, index: int) -> None:
    """In a loop over `keys`, ask memory for a later one's row."""
    if index + _KEYS_AHEAD < len(keys):
        prefetch(slots, _home(slots, keys[index + _KEYS_AHEAD]) * slots.shape[1])


@inlined_step
def _probe(slots: Array, key: int) -> int:
    slot = _home(slots, key)
    while slots[slot, 0] != key and slots[slot, 0] != EMPTY:
        slot = (slot + 1) & (len(slots) - 2)
    return slot


@lean_kernel
def find(slots: Array, key: int) -> int:
    """The row of `key`, or `ABSENT`."""
    slot = _probe(slots, key)
    return slot if slots[slot, 0] != EMPTY else ABSENT


@lean_kernel
def insert(slots: Array, key: int) -> int:
    """The row of `key`, added if new. Room must have been reserved."""
    slot = _probe(slots, key)
    if slots[slot, 0] == EMPTY:
        slots[slot, 0] = key
        slots[len(slots) - 1, 0] += 1
    return slot


@inlined_step
def count_of(slots: Array, key: int) -> int:
    """The first value of `key`, or zero."""
    return slots[_probe(slots, key), 1]  # type: ignore[no-any-return]


@lean_kernel
def _rehash(old: Array, new: Array) -> None:
    for row in range(len(old) - 1):
        if old[row, 0] != EMPTY:
            slot = insert(new, old[row, 0])
            for column in range(1, old.shape[1]):
                new[slot, column] = old[row, column]


@lean_kernel
def _locate(slots: Array, keys: Array, rows: Array, add: bool) -> None:
    for index in range(len(keys)):
        expect(slots, keys, index)
        rows[index] = insert(slots, keys[index]) if add else find(slots, keys[index])


@lean_kernel
def _number(slots: Array, keys: Array, add: bool, numbers: Array, is_new: Array) -> None:
    for index in range(len(keys)):
        slot = find(slots, keys[index])
        if slot == ABSENT and add:
            slot = insert(slots, keys[index])
            slots[slot, 1] = slots[len(slots) - 1, 0] - 1
            is_new[index] = True
        numbers[index] = ABSENT if slot == ABSENT else slots[slot, 1]


class HashTable:
    """Owns `slots` and grows it. Rows move when it grows, so keep keys, not rows."""

    def __init__(self, width: int = 1) -> None:
        self.slots: Array = np.zeros((16 + 1, 1 + width), np.int64)

    @classmethod
    def with_room(cls, keys: int) -> Self:
        table = cls()
        table.reserve(keys)
        return table

    def __len__(self) -> int:
        return int(self.slots[-1, 0])

    def reserve(self, new_keys: int) -> None:
        """Make room for `new_keys` more keys, before a kernel inserts them."""
        capacity = len(self.slots) - 1
        while len(self) + new_keys > capacity * MAX_LOAD:
            capacity *= 2
        if capacity >= len(self.slots):
            grown = np.zeros((capacity + 1, self.slots.shape[1]), np.int64)
            if len(self):
                _rehash(self.slots, grown)
            self.slots = grown

    def locate(self, keys: Array, *, add: bool = False) -> Array:
        """The row of each key: `ABSENT` for an unknown one, unless it is added."""
        if add:
            self.reserve(len(keys))
        rows = np.empty(len(keys), np.int64)
        _locate(self.slots, keys, rows, add)
        return rows

    def number(self, keys: Array, *, add: bool = True) -> tuple[Array, Array]:
        """Each key's number in order of first appearance, or `ABSENT`; and where new ones stand."""
        if add:
            self.reserve(len(keys))
        numbers, is_new = np.empty(len(keys), np.int32), np.zeros(len(keys), np.bool_)
        _number(self.slots, keys, add, numbers, is_new)
        return numbers, np.flatnonzero(is_new)

    def counts(self) -> Array:
        """The rows that hold anything, sorted by key: equal for tables with equal contents."""
        held = self.slots[:-1][self.slots[:-1, 1:].any(axis=1)]
        return np.asarray(held[np.argsort(held[:, 0])])

    def state(self) -> State:
        return {"slots": self.slots}

    @classmethod
    def from_state(cls, state: State) -> Self:
        table = cls()
        table.slots = state["slots"]
        return table


@lean_kernel
def _hash_rows(values: Array, offsets: Array, salt: int, keys: Array) -> None:
    for row in range(len(keys)):
        key = seed(salt)
        for position in range(offsets[row], offsets[row + 1]):
            key = combine(key, np.int64(values[position]))  # type: ignore[arg-type]
        keys[row] = combine(key, offsets[row + 1] - offsets[row])


def row_keys(rows: Ragged, salt: int = 0) -> Array:
    """A key for each row: equal for equal rows with the same salt."""
    keys = np.empty(rows.rows, np.int64)
    _hash_rows(rows.values, rows.offsets, salt, keys)
    return keys
