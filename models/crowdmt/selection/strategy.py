"""What every selection strategy provides."""

from abc import ABC, abstractmethod

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import inlined_step
from crowdmt.arrays.prefetch import prefetch
from crowdmt.selection.ngrams import COVERED
from crowdmt.selection.sentences import Sentences

_ROWS_AHEAD, _WEIGHTS_AHEAD = 10, 3
_IDS_PER_LINE = 16


@inlined_step
def fetch_ahead(
    ngrams: Array, offsets: Array, weights: Array, candidates: Array, index: int
) -> None:
    """Ask memory for the n-grams and weights of the candidates after `index`."""
    if index + _ROWS_AHEAD < len(candidates):
        far, near = candidates[index + _ROWS_AHEAD], candidates[index + _WEIGHTS_AHEAD]
        for line in range(offsets[far], offsets[far + 1] + _IDS_PER_LINE - 1, _IDS_PER_LINE):
            prefetch(ngrams, line)
        for position in range(np.uint64(offsets[near]), np.uint64(offsets[near + 1])):
            prefetch(weights, ngrams[position])


class Strategy(ABC):
    """Ranks sentences. A priority is never negative, and never rises as text joins L."""

    def __init__(self, sentences: Sentences, seed: int) -> None:
        self.sentences = sentences
        self.seed = seed

    def update(self, sentences: Array) -> None:  # noqa: B027
        """Told of sentences whose counts changed, for a strategy that keeps weights of its own."""

    @abstractmethod
    def priorities(self, candidates: Array) -> Array: ...

    def score(self, priority: float) -> float:
        """The method's own figure for a sentence of this priority."""
        return priority

    def reason(self, sentence: int, text: str) -> str:
        """Why the sentence is worth translating now, for a person."""
        ngrams, offsets, published, table, _ = self.sentences.ngrams.counts
        listed = ngrams[offsets[sentence] :][: published[sentence]]
        covered = table[listed[listed >= 0], COVERED].tolist()
        return f"{covered.count(0)} of its {len(covered)} words and phrases are new"
