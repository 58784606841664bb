"""Density weighted diversity sampling (Ambati, Vogel and Carbonell, LREC 2010)."""

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import kernel
from crowdmt.selection.ngrams import Counts
from crowdmt.selection.strategy import Strategy

BETA = 1.0
LAMBDA = 1.0
# A sentence scores only if it has a new n-gram, beside which later terms are lost in rounding.
_DECAY = np.exp(-LAMBDA * np.arange(64))


@kernel
def _priorities(counts: Counts, candidates: Array, priorities: Array) -> None:
    ngrams, offsets, in_pool, covered, pool_size = counts
    for index, sentence in enumerate(candidates):
        phrases = new = 0
        mass = 0.0
        for position in range(offsets[sentence], offsets[sentence + 1]):
            ngram = ngrams[position]
            if ngram >= 0:
                phrases += 1
                new += covered[ngram] == 0
                mass += in_pool[ngram] * _DECAY[min(covered[ngram], len(_DECAY) - 1)]
        if new > 0 and mass > 0:
            density = mass / pool_size / phrases  # d(S)
            uncertainty = new / phrases  # u(S)
            score = (1 + BETA**2) * density * uncertainty / (BETA**2 * density + uncertainty)
            priorities[index] = score * pool_size


class Dwds(Strategy):
    """P(x|U) rises as U shrinks, so the priority is the score times the size of U, which cannot."""

    def priorities(self, candidates: Array) -> Array:
        priorities = np.zeros(len(candidates))
        _priorities(self.sentences.ngrams.counts, candidates, priorities)
        return priorities

    def score(self, priority: float) -> float:
        return priority / self.sentences.ngrams.counts.pool_size
