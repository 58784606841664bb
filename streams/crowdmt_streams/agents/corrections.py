"""Which pairs' word links a person has corrected: the reading that learner and translator share."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from typing import NamedTuple, Self

from crowdmt.state import State
from crowdmt.text.tokens import tokenise
from crowdmt_streams.agents.pairs import PairBook
from crowdmt_streams.events.base import Entry
from crowdmt_streams.events.translation import AlignmentCorrected, SpanLink

Link = tuple[int, int]


class Spans:
    """Where a text's tokens start and end, in characters."""

    def __init__(self, text: str) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []
        end = 0
        for token, gap in zip(*tokenise(text), strict=False):
            self.starts.append(end + len(gap))
            self.ends.append(end := end + len(gap) + len(token))

    def __len__(self) -> int:
        return len(self.starts)

    def overlapping(self, start: int, end: int) -> range:
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))


def as_spans(source: Spans, target: Spans, links: Iterable[Link]) -> list[SpanLink]:
    return [(source.starts[i], source.ends[i], target.starts[j], target.ends[j]) for i, j in links]


def as_links(correction: AlignmentCorrected) -> list[int]:
    """Links between today's tokens, as [i0, j0, i1, j1, ...] in ascending order."""
    source, target = Spans(correction.source), Spans(correction.target)
    links = {
        (i, j)
        for span in correction.links
        for i in source.overlapping(*span[:2])
        for j in target.overlapping(*span[2:])
    }
    return [index for link in sorted(links) for index in link]


class Change(NamedTuple):
    pair: int
    links: list[int] | None
    """None once the pair's last correction is undone."""


class Corrections:
    """Keeps each pair's corrections by position, so that an undo uncovers the one before."""

    def __init__(self) -> None:
        self._by_pair: dict[int, dict[int, list[int]]] = {}

    def ids(self, pair: int) -> list[int]:
        """The positions of the pair's standing corrections, oldest first."""
        return list(self._by_pair.get(pair, ()))

    def apply(self, entry: Entry, book: PairBook) -> Change | None:
        original = entry.undoes or entry
        if not isinstance(original.event, AlignmentCorrected):
            return None
        position, row = original.event.pair
        numbers = book.rows.at(position)
        if not 0 <= row < len(numbers) or not book.standing[pair := int(numbers[row])]:
            return None
        standing = self._by_pair.setdefault(pair, {})
        if entry.undoes:
            standing.pop(original.position, None)
        else:
            standing[entry.position] = as_links(original.event)
        if not standing:
            del self._by_pair[pair]
        return Change(pair, next(reversed(standing.values()), None))

    def state(self) -> State:
        return {"pairs": [[pair, list(made.items())] for pair, made in self._by_pair.items()]}

    @classmethod
    def from_state(cls, state: State) -> Self:
        corrections = cls()
        corrections._by_pair = {pair: dict(made) for pair, made in state["pairs"]}
        return corrections
