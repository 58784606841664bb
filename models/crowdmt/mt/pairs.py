"""The text and origin of every pair, and the translation that a known sentence gets."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, TextColumn
from crowdmt.arrays.kernel import lean_kernel
from crowdmt.arrays.table import ABSENT, HashTable, row_keys
from crowdmt.mt.origin import Origin
from crowdmt.state import State
from crowdmt.text.tokens import normalise

MAX_VOTES = 1000
_NONE = 0


def text_keys(texts: Sequence[str]) -> Array:
    """Equal for texts that differ only in their spacing or Unicode form."""
    encoded = [normalise(text).encode(errors="replace") for text in texts]
    values = np.frombuffer(bytearray().join(encoded), np.uint8)
    return row_keys(Ragged.from_lengths(values, [len(text) for text in encoded]))


@lean_kernel
def _chain(newest: Array, slots: Array, column: int, first: int, older: Array) -> None:
    for index, slot in enumerate(slots):
        if slot != ABSENT:
            older[first + index] = newest[slot, column]
            newest[slot, column] = first + index + 1


class Pairs:
    """Pairs of one source and origin are chained, newest first; a link is a number plus one."""

    def __init__(self) -> None:
        self.sources, self.targets = TextColumn(), TextColumn()
        self.origins = Column(np.int8)
        self.live = Column(np.bool_)
        self.live_count = 0
        self._newest = HashTable(width=len(Origin))
        self._older = Column(np.int32)

    def __len__(self) -> int:
        return len(self.live)

    def add(
        self, sources: Sequence[str], targets: Sequence[str], origin: Origin, live: Array
    ) -> None:
        first = len(self)
        self.sources.extend(sources)
        self.targets.extend(targets)
        self.origins.extend(np.full(len(sources), origin))
        self.live.extend(live)
        self.live_count += int(live.sum())
        self._older.grow_to(len(self))
        slots = np.where(live, self._newest.locate(text_keys(sources), add=True), ABSENT)
        _chain(self._newest.slots, slots, 1 + int(origin), first, self._older.view)

    def remove(self, numbers: Array) -> None:
        """Remove live pairs, none of them named twice."""
        live, older, newest = self.live.view, self._older.view, self._newest.slots
        live[numbers] = False
        self.live_count -= len(numbers)
        slots = self._newest.locate(text_keys([self.sources[number] for number in numbers]))
        for slot, origin in zip(slots.tolist(), self.origins.view[numbers].tolist(), strict=True):
            while newest[slot, 1 + origin] != _NONE and not live[newest[slot, 1 + origin] - 1]:
                newest[slot, 1 + origin] = older[newest[slot, 1 + origin] - 1]

    def known(self, sources: Sequence[str]) -> list[int | None]:
        """For each source, the pair that gives its translation, if any does."""
        slots = self._newest.locate(text_keys(sources)).tolist()
        return [None if slot == ABSENT else self._choose(slot) for slot in slots]

    def _choose(self, slot: int) -> int | None:
        for origin in (Origin.EDIT, Origin.LEAD, Origin.CROWD):
            if link := int(self._newest.slots[slot, 1 + origin]):
                return link - 1
        voters = list(islice(self._follow(self._newest.slots[slot, 1 + Origin.CORPUS]), MAX_VOTES))
        votes = [normalise(self.targets[number]) for number in voters]
        return voters[votes.index(Counter(votes).most_common(1)[0][0])] if votes else None

    def _follow(self, link: int) -> Iterator[int]:
        live, older = self.live.view, self._older.view
        while link != _NONE:
            if live[link - 1]:
                yield int(link) - 1
            link = older[link - 1]

    def state(self) -> State:
        return {
            "sources": self.sources.state(),
            "targets": self.targets.state(),
            "origins": self.origins.state(),
            "live": self.live.state(),
            "live_count": self.live_count,
            "newest": self._newest.state(),
            "older": self._older.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        pairs = cls()
        pairs.sources = TextColumn.from_state(state["sources"])
        pairs.targets = TextColumn.from_state(state["targets"])
        pairs.origins = Column.from_state(state["origins"])
        pairs.live = Column.from_state(state["live"])
        pairs.live_count = state["live_count"]
        pairs._newest = HashTable.from_state(state["newest"])
        pairs._older = Column.from_state(state["older"])
        return pairs
