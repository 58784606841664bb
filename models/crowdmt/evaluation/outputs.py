"""The sentences of a campaign, with every system's translation of each."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, TextColumn
from crowdmt.state import State
from crowdmt.text.tokens import normalise

TEXTS = ("ids", "sources", "outputs", "references")


class Segment(NamedTuple):
    segment_id: str
    source: str
    outputs: Sequence[str]
    """In the order of the campaign's systems."""
    references: Sequence[str] = ()


class Outputs:
    """Segments are numbered from 0. All have as many outputs, and as many references."""

    def __init__(self) -> None:
        self._texts = {name: TextColumn() for name in TEXTS}
        self._variants = Column(np.int16)

    def __len__(self) -> int:
        return len(self._texts["ids"])

    def add(self, segments: Sequence[Segment]) -> None:
        texts = self._texts
        texts["ids"].extend(segment.segment_id for segment in segments)
        texts["sources"].extend(segment.source for segment in segments)
        texts["outputs"].extend(text for segment in segments for text in segment.outputs)
        texts["references"].extend(text for segment in segments for text in segment.references)
        for segment in segments:
            forms = [normalise(text) for text in segment.outputs]
            self._variants.extend([forms.index(form) for form in forms])

    def segment(self, number: int) -> Segment:
        def several(column: TextColumn) -> list[str]:
            width = len(column) // len(self)
            return [column[number * width + place] for place in range(width)]

        ids, sources, outputs, references = self._texts.values()
        return Segment(ids[number], sources[number], several(outputs), several(references))

    def alike(self, number: int, systems: Sequence[int]) -> list[list[int]]:
        """The systems in groups that gave the same translation of the segment."""
        groups: dict[int, list[int]] = {}
        for system in systems:
            groups.setdefault(int(self._table[number, system]), []).append(system)
        return list(groups.values())

    def distinct(self, systems: Sequence[int]) -> Array:
        """How many different translations these systems gave of each segment."""
        variants = np.sort(self._table[:, list(systems)], axis=1)
        return np.asarray(1 + np.count_nonzero(np.diff(variants, axis=1), axis=1))

    @property
    def _table(self) -> Array:
        """For each segment and system, the first system that gave the same translation."""
        return self._variants.view.reshape(len(self), -1)

    def state(self) -> State:
        texts = {name: column.state() for name, column in self._texts.items()}
        return {"texts": texts, "variants": self._variants.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        outputs = cls()
        outputs._texts = {name: TextColumn.from_state(state["texts"][name]) for name in TEXTS}
        outputs._variants = Column.from_state(state["variants"])
        return outputs
