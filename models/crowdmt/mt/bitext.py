"""Every pair's words and links, laid out so that a phrase pair can be read off in place.

Layout: each side is one array with a row for every token, a pair's words standing between a
START and an END row. `FIRST` and `LAST` are the positions, in the other side's array, of the
first and last words that a token is linked to. START is linked to START, and END to END.
"""

from typing import NamedTuple, Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, Rows
from crowdmt.arrays.kernel import inlined_step, lean_kernel, step
from crowdmt.mt.kneser_ney import END, START
from crowdmt.state import State

WORD, FIRST, LAST = range(3)
UNLINKED = -1
MARKS = 2


class Sides(NamedTuple):
    source: Array
    target: Array
    source_starts: Array  # the position of each pair's START, and one more for the end
    target_starts: Array


def with_marks(rows: Ragged) -> Ragged:
    """Each row between START and END."""
    marks = np.tile(np.array([START, END], np.int32), rows.rows)
    values = np.insert(rows.values, np.repeat(rows.offsets, 2)[1:-1], marks)
    return Ragged(values, rows.offsets + MARKS * np.arange(rows.rows + 1))


@inlined_step
def is_unlinked(side: Array, position: int) -> bool:
    return side[position, FIRST] == UNLINKED  # type: ignore[no-any-return]


@step
def _attach(side: Array, position: int, other: int) -> None:
    if is_unlinked(side, position) or other < side[position, FIRST]:
        side[position, FIRST] = other
    side[position, LAST] = max(side[position, LAST], other)


@step
def _clear(side: Array, start: int, end: int, other_start: int, other_end: int) -> None:
    for position in range(start, end):
        side[position, FIRST] = side[position, LAST] = UNLINKED
    _attach(side, start, other_start)
    _attach(side, end - 1, other_end - 1)


@lean_kernel
def _write_links(sides: Sides, pairs: Array, links: Ragged) -> None:
    for row, pair in enumerate(pairs):
        source_start, source_end = sides.source_starts[pair], sides.source_starts[pair + 1]
        target_start, target_end = sides.target_starts[pair], sides.target_starts[pair + 1]
        _clear(sides.source, source_start, source_end, target_start, target_end)
        _clear(sides.target, target_start, target_end, source_start, source_end)
        for link in range(links.offsets[row], links.offsets[row + 1], 2):
            source_position = source_start + 1 + links.values[link]
            target_position = target_start + 1 + links.values[link + 1]
            _attach(sides.source, source_position, target_position)
            _attach(sides.target, target_position, source_position)


class Side:
    """The tokens of one language."""

    def __init__(self) -> None:
        self.tokens = Rows(width=3)
        self.starts = Column(np.int64)
        self.starts.grow_to(1)

    def extend(self, rows: Ragged) -> None:
        marked = with_marks(rows)
        self.starts.extend(marked.offsets[1:] + len(self.tokens))
        self.tokens.append(len(marked.values))[:, WORD] = marked.values

    def lengths(self, pairs: Array) -> Array:
        starts = self.starts.view
        return np.asarray(starts[pairs + 1] - starts[pairs] - MARKS)

    def words(self, pairs: Array) -> Ragged:
        words = self.tokens.view[:, WORD]
        return Ragged.gather(words, self.starts.view[pairs] + 1, self.lengths(pairs))

    def pairs_at(self, positions: Array) -> Array:
        return np.searchsorted(self.starts.view, positions, side="right") - 1

    def state(self) -> State:
        return {"tokens": self.tokens.state(), "starts": self.starts.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        side = cls()
        side.tokens = Rows.from_state(state["tokens"])
        side.starts = Column.from_state(state["starts"])
        return side


class Bitext:
    def __init__(self) -> None:
        self.source, self.target = Side(), Side()
        self._links = Column(np.int32)
        self._link_stretches = Rows(width=2, dtype=np.int64)  # by pair: start and length

    @property
    def view(self) -> Sides:
        source, target = self.source, self.target
        return Sides(source.tokens.view, target.tokens.view, source.starts.view, target.starts.view)

    def extend(self, sources: Ragged, targets: Ragged) -> None:
        self.source.extend(sources)
        self.target.extend(targets)
        self._link_stretches.append(sources.rows)

    def links(self, pairs: Array) -> Ragged:
        return Ragged.gather(self._links.view, *self._link_stretches.view[pairs].T)

    def set_links(self, pairs: Array, links: Ragged) -> None:
        _write_links(self.view, pairs, links)
        starts, room = self._link_stretches.view[pairs].T
        lengths = links.lengths()
        # Links that fit where the old ones were go there, so realigning does not pile up copies.
        appended = np.where(lengths > room, lengths, 0)
        starts = np.where(lengths > room, len(self._links) + np.cumsum(appended) - appended, starts)
        self._links.grow_to(len(self._links) + int(appended.sum()))
        shifts = np.repeat(starts - links.offsets[:-1], lengths)
        self._links.view[shifts + np.arange(len(shifts))] = links.values
        self._link_stretches.view[pairs] = np.column_stack((starts, lengths))

    def state(self) -> State:
        return {
            "source": self.source.state(),
            "target": self.target.state(),
            "links": self._links.state(),
            "link_stretches": self._link_stretches.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        bitext = cls()
        bitext.source = Side.from_state(state["source"])
        bitext.target = Side.from_state(state["target"])
        bitext._links = Column.from_state(state["links"])
        bitext._link_stretches = Rows.from_state(state["link_stretches"])
        return bitext
