"""Density weighted diversity sampling (Ambati, Vogel and Carbonell, LREC 2010)."""

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import lean_kernel
from crowdmt.selection.ngrams import COVERED, IN_POOL, Counts
from crowdmt.selection.sentences import Sentences
from crowdmt.selection.strategy import Strategy, fetch_ahead

BETA = 1.0
LAMBDA = 1.0
# A sentence scores only if it has a new n-gram, beside which later terms are lost in rounding.
_DECAY = np.exp(-LAMBDA * np.arange(64))


@lean_kernel
def _weigh(table: Array, ngrams: Array, weights: Array) -> None:
    """count(x|U) * exp(-λ * count(x|L)), and negative unless x is new."""
    for ngram in ngrams:
        if ngram < len(weights):  # later ones are in no sentence of the pool
            covered = min(table[ngram, COVERED], len(_DECAY) - 1)
            weights[ngram] = table[ngram, IN_POOL] * (-_DECAY[covered] if covered else 1.0)


@lean_kernel
def _priorities(counts: Counts, weights: Array, candidates: Array, priorities: Array) -> None:
    ngrams, offsets, published, _, pool_size = counts
    for index in range(len(candidates)):
        fetch_ahead(ngrams, offsets, weights, candidates, index)
        start = np.uint64(offsets[candidates[index]])
        phrases = new = 0
        mass = 0.0
        for position in range(start, start + np.uint64(published[candidates[index]])):
            if ngrams[position] >= 0:
                weight = weights[np.uint32(ngrams[position])]
                phrases += 1
                new += weight > 0
                mass += abs(weight)
        if new > 0:
            density = mass / pool_size / phrases  # d(S)
            uncertainty = new / phrases  # u(S)
            score = (1 + BETA**2) * density * uncertainty / (BETA**2 * density + uncertainty)
            priorities[index] = score * pool_size


class Dwds(Strategy):
    """P(x|U) rises as U shrinks, so the priority is the score times the size of U, which cannot."""

    def __init__(self, sentences: Sentences, seed: int) -> None:
        super().__init__(sentences, seed)
        table = sentences.ngrams.counts.table
        self._weights = np.empty(len(table))
        _weigh(table, np.arange(len(table), dtype=np.int32), self._weights)

    def update(self, sentences: Array) -> None:
        ngrams = self.sentences.ngrams
        _weigh(ngrams.counts.table, ngrams.of(sentences), self._weights)

    def priorities(self, candidates: Array) -> Array:
        priorities = np.zeros(len(candidates))
        _priorities(self.sentences.ngrams.counts, self._weights, candidates, priorities)
        return priorities

    def score(self, priority: float) -> float:
        return priority / self.sentences.ngrams.counts.pool_size
