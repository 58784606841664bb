"""Joins an import's chunks, since a model learns many rows at once much faster."""

from typing import Generic, TypeVar

from crowdmt_streams.events.base import Chunk, Entry

MAX_ROWS = 131_072

Part = TypeVar("Part")


class Gatherer(Generic[Part]):
    def __init__(self) -> None:
        self._parts: list[Part] = []
        self._rows = 0

    def take(self, entry: Entry, part: Part | None) -> list[Part]:
        """What to learn now: an entry's part at once, and chunks' by the time of their commit."""
        if part:
            self._parts.append(part)
        if isinstance(entry.event, Chunk):
            self._rows += len(getattr(entry.event, "rows", ()))
            if self._rows < MAX_ROWS:
                return []
        parts, self._parts, self._rows = self._parts, [], 0
        return parts
