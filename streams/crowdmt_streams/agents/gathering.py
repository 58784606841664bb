"""Joins an import's chunks, since a model learns many rows at once much faster."""

from collections.abc import Callable
from typing import Generic, TypeVar

from crowdmt_streams.events.base import Chunk, Entry

MAX_ROWS = 131_072

Part = TypeVar("Part")


class Gatherer(Generic[Part]):
    """`learn` is given what an entry brought at once, and what chunks brought by their commit."""

    def __init__(self, learn: Callable[[list[Part]], object]) -> None:
        self._learn = learn
        self._parts: list[Part] = []
        self._rows = 0

    def take(self, entry: Entry, part: Part | None) -> None:
        """A commit must be taken too, though it brings nothing."""
        if part:
            self._parts.append(part)
        if isinstance(entry.event, Chunk):
            self._rows += len(getattr(entry.event, "rows", ()))
            if self._rows < MAX_ROWS:
                return
        parts, self._parts, self._rows = self._parts, [], 0
        if parts:
            self._learn(parts)
