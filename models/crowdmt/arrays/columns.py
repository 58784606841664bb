"""Arrays that grow at the end in constant amortised time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from crowdmt.state import State

Array = NDArray[Any]
Record = Any
"""One item of a structured array, as a kernel sees it."""


class Ragged(NamedTuple):
    """Rows of unequal length: row `i` is `values[offsets[i]:offsets[i + 1]]`."""

    values: Array
    offsets: Array

    @staticmethod
    def from_lengths(values: Array, lengths: ArrayLike) -> "Ragged":
        return Ragged(values, np.concatenate(([0], np.cumsum(lengths, dtype=np.int64))))

    @staticmethod
    def from_rows(rows: Sequence[Sequence[int]], dtype: DTypeLike = np.int32) -> "Ragged":
        values = np.fromiter(chain.from_iterable(rows), dtype)
        return Ragged.from_lengths(values, [len(row) for row in rows])

    @property
    def rows(self) -> int:
        return len(self.offsets) - 1

    def lengths(self) -> Array:
        return self.offsets[1:] - self.offsets[:-1]

    def row(self, index: int) -> Array:
        return self.values[self.offsets[index] : self.offsets[index + 1]]

    def take(self, rows: ArrayLike) -> "Ragged":
        """A copy of the given rows, in the given order."""
        rows = np.asarray(rows, np.int64)
        starts = self.offsets[rows]
        return Ragged.gather(self.values, starts, self.offsets[rows + 1] - starts)

    @staticmethod
    def gather(values: Array, starts: Array, lengths: Array) -> "Ragged":
        """A copy of the given stretches of `values`, one to a row."""
        shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        return Ragged.from_lengths(values[shifts + np.arange(len(shifts))], lengths)

    def followed_by(self, other: "Ragged") -> "Ragged":
        offsets = np.concatenate((self.offsets, other.offsets[1:] + len(self.values)))
        return Ragged(np.concatenate((self.values, other.values)), offsets)

    def sums(self) -> Array:
        """The sum of each row of integers."""
        running = np.concatenate(([0], np.cumsum(self.values, dtype=np.int64)))
        return np.diff(running[self.offsets])


def chunks(sizes: Array, limit: int) -> Iterator[slice]:
    """Runs of consecutive items whose sizes add up to about `limit`."""
    starts = np.flatnonzero(np.diff((np.cumsum(sizes) - sizes) // limit)) + 1
    bounds = [0, *starts.tolist(), len(sizes)]
    return (slice(start, end) for start, end in pairwise(bounds) if end > start)


class Column:
    """A growable array. `view` is the filled part, and is stale after the next `extend`."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._buffer: Array = np.zeros(0, dtype)
        self._size = 0

    def __len__(self) -> int:
        return self._size

    @property
    def view(self) -> Array:
        return self._buffer[: self._size]

    def grow_to(self, size: int) -> None:
        """Lengthen with zeros; never shortens."""
        if size > len(self._buffer):
            buffer = np.zeros(size + size // 2, self._buffer.dtype)
            buffer[: self._size] = self.view
            self._buffer = buffer
        self._size = max(size, self._size)

    def extend(self, values: Array | Sequence[float]) -> None:
        start = self._size
        self.grow_to(start + len(values))
        self._buffer[start : self._size] = values

    def insert(self, index: int, value: int) -> None:
        """It takes time for each item after `index`."""
        self.grow_to(self._size + 1)
        self.view[index + 1 :] = self.view[index:-1]
        self.view[index] = value

    def state(self) -> State:
        return {"values": self.view}

    @classmethod
    def from_state(cls, state: State) -> Self:
        column = cls(state["values"].dtype)
        column._buffer, column._size = state["values"], len(state["values"])
        return column


class Rows:
    """A growable two-dimensional array of a fixed width."""

    def __init__(self, width: int, dtype: DTypeLike = np.int32) -> None:
        self._width = width
        self._cells = Column(dtype)

    def __len__(self) -> int:
        return len(self._cells) // self._width

    @property
    def view(self) -> Array:
        return self._cells.view.reshape(-1, self._width)

    def grow_to(self, size: int) -> None:
        self._cells.grow_to(size * self._width)

    def append(self, count: int) -> Array:
        """Add `count` rows of zeros, and return them to be filled."""
        start = len(self)
        self.grow_to(start + count)
        return self.view[start:]

    def state(self) -> State:
        return {"width": self._width, "cells": self._cells.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        rows = cls(state["width"])
        rows._cells = Column.from_state(state["cells"])
        return rows


class RaggedColumn:
    """A growable `Ragged`."""

    def __init__(self, dtype: DTypeLike = np.int32) -> None:
        self._values = Column(dtype)
        self._offsets = Column(np.int64)
        self._offsets.grow_to(1)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    @property
    def view(self) -> Ragged:
        return Ragged(self._values.view, self._offsets.view)

    def extend(self, rows: Ragged) -> None:
        self._offsets.extend(rows.offsets[1:] + len(self._values))
        self._values.extend(rows.values)

    def state(self) -> State:
        return {"values": self._values.state(), "offsets": self._offsets.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        column = cls()
        column._values = Column.from_state(state["values"])
        column._offsets = Column.from_state(state["offsets"])
        return column


class TextColumn:
    """Strings kept as UTF-8 in one array, so that a million of them open at once."""

    def __init__(self) -> None:
        self._bytes = RaggedColumn(np.uint8)

    def __len__(self) -> int:
        return len(self._bytes)

    def __getitem__(self, index: int) -> str:
        return self._bytes.view.row(index).tobytes().decode()

    def extend(self, texts: Iterable[str]) -> None:
        encoded = [text.encode() for text in texts]
        values = np.frombuffer(b"".join(encoded), np.uint8)
        self._bytes.extend(Ragged.from_lengths(values, [len(text) for text in encoded]))

    def state(self) -> State:
        return self._bytes.state()

    @classmethod
    def from_state(cls, state: State) -> Self:
        column = cls()
        column._bytes = RaggedColumn.from_state(state)
        return column
