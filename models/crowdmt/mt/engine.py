"""An aligner and a translator kept in step: the whole MT engine, as a library."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.threads import side_by_side
from crowdmt.errors import InputError
from crowdmt.mt.alignment.aligner import UNIT_PAIRS, Aligner
from crowdmt.mt.alignment.links import Alignments
from crowdmt.mt.knowledge import check_text
from crowdmt.mt.origin import Origin
from crowdmt.mt.translator import Translator
from crowdmt.state import State


class Engine:
    """Learns pairs at any time, in any amounts, and can forget them by number.

    >>> engine = Engine("es", "en")
    >>> engine.learn(["El gato duerme.", "El perro come."], ["The cat sleeps.", "The dog eats."])
    range(0, 2)
    >>> engine.translate(["El gato come."])
    ['The cat eats.']
    """

    on_aligned: Callable[[Array, Alignments], None] | None = None
    """If set, it is told the pairs and their alignments whenever some are aligned or revisited."""

    def __init__(self, source_language: str, target_language: str, **options: Any) -> None:
        """`options` are the translator's."""
        self.aligner = Aligner()
        self.translator = Translator(source_language, target_language, **options)

    @classmethod
    def of(cls, aligner: Aligner, translator: Translator) -> Self:
        """An engine over parts that were given the same pairs. It changes them as it learns."""
        engine = cls.__new__(cls)
        engine.aligner, engine.translator = aligner, translator
        return engine

    def learn(
        self, sources: Sequence[str], targets: Sequence[str], origin: Origin = Origin.CORPUS
    ) -> range:
        """Learn pairs, and return their numbers. Call `revisit` when there is time to spare."""
        if len(sources) != len(targets):
            raise InputError(f"{len(sources):,} sources but {len(targets):,} targets")
        check_text([*sources, *targets])
        first, origin = len(self.aligner), Origin(origin)
        for start in range(0, len(sources), UNIT_PAIRS):
            unit = slice(start, start + UNIT_PAIRS)
            self._learn(sources[unit], targets[unit], origin)
        return range(first, len(self.aligner))

    def _learn(self, sources: Sequence[str], targets: Sequence[str], origin: Origin) -> None:
        pairs = np.arange(len(sources)) + self.aligner.add(sources, targets).start
        _, alignments = side_by_side(
            len(pairs),
            partial(self.translator.add, sources, targets, origin),
            partial(self.aligner.propose, pairs),
        )
        self._accept(pairs, alignments)

    def revisit(self) -> int:
        """Align again the pairs that were aligned when much less was known, and count them."""
        revisited = 0
        while len(due := self.aligner.revisits_due()):
            self._accept(due, self.aligner.propose(due))
            revisited += len(due)
        return revisited

    def correct(self, pair: int, links: ArrayLike) -> None:
        """Replace a pair's links with a person's, [i0, j0, i1, j1, ...], for good."""
        self.aligner.correct(pair, links)
        ordered = np.unique(np.asarray(links, np.int32).reshape(-1, 2), axis=0).ravel()
        self.translator.set_links(np.array([pair]), Ragged.from_lengths(ordered, [len(ordered)]))

    def forget(self, pairs: ArrayLike) -> None:
        self.aligner.remove(pairs)
        self.translator.remove(np.asarray(pairs, np.int64))

    def translate(self, lines: Sequence[str]) -> list[str]:
        return self.translator.translate(lines)

    def copy(self) -> Self:
        """An engine that can learn without changing this one."""
        return self.from_state(deepcopy(self.state()))

    def _accept(self, pairs: Array, alignments: Alignments) -> None:
        side_by_side(
            len(pairs),
            partial(self.translator.set_links, pairs, alignments.links),
            partial(self.aligner.accept, pairs, alignments),
        )
        if self.on_aligned is not None:
            self.on_aligned(pairs, alignments)

    def state(self) -> State:
        return {"aligner": self.aligner.state(), "translator": self.translator.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls.of(
            Aligner.from_state(state["aligner"]), Translator.from_state(state["translator"])
        )
