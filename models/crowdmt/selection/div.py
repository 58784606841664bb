"""DIV, the baseline of Ambati, Vogel and Carbonell (LREC 2010): the share of new n-grams alone."""

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import kernel
from crowdmt.selection.ngrams import Counts
from crowdmt.selection.strategy import Strategy


@kernel
def _priorities(counts: Counts, candidates: Array, priorities: Array) -> None:
    ngrams, offsets, _, covered, _ = counts
    for index, sentence in enumerate(candidates):
        phrases = new = 0
        for position in range(offsets[sentence], offsets[sentence + 1]):
            if ngrams[position] >= 0:
                phrases += 1
                new += covered[ngrams[position]] == 0
        priorities[index] = new / max(phrases, 1)  # u(S)


class Div(Strategy):
    def priorities(self, candidates: Array) -> Array:
        priorities = np.empty(len(candidates))
        _priorities(self.sentences.ngrams.counts, candidates, priorities)
        return priorities
