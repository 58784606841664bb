"""DIV, the baseline of Ambati, Vogel and Carbonell (LREC 2010): the share of new n-grams alone."""

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import lean_kernel
from crowdmt.selection.ngrams import COVERED, Counts
from crowdmt.selection.strategy import Strategy


@lean_kernel
def _priorities(counts: Counts, candidates: Array, priorities: Array) -> None:
    ngrams, offsets, published, table, _ = counts
    for index in range(len(candidates)):
        start = np.uint64(offsets[candidates[index]])
        phrases = new = 0
        for position in range(start, start + np.uint64(published[candidates[index]])):
            if ngrams[position] >= 0:
                phrases += 1
                new += table[np.uint32(ngrams[position]), COVERED] == 0
        priorities[index] = new / max(phrases, 1)  # u(S)


class Div(Strategy):
    def priorities(self, candidates: Array) -> Array:
        priorities = np.empty(len(candidates))
        _priorities(self.sentences.ngrams.counts, candidates, priorities)
        return priorities
