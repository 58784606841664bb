"""The default strategy: what a sentence is expected to add, for each word that is paid for.

    gain(S) = sum over its n-grams x of demand(x) * need(x) / words(S)

Demand is how much other text has x, times what an n-gram of its kind is worth. Need falls as x is
translated, and falls less for a word whose translations could not be aligned.
"""

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import lean_kernel
from crowdmt.selection.ngrams import COVERED, DEMAND, UNALIGNED, ids_of
from crowdmt.selection.patterns import PUBLISHED_ORDER, WORD_WORTH
from crowdmt.selection.sentences import Sentences
from crowdmt.selection.strategy import Strategy, fetch_ahead
from crowdmt.text.tokens import Tokens, join, normalise, tokenise

_NAMED = 3
_SATURATED = 60
_NEED = np.concatenate(([1, 0.21, 0.1], np.arange(4, _SATURATED + 1) ** -2.6, [0]))
# A word that still has no counterpart after that probably never has one.
_NEED_IF_UNALIGNED = np.array([1, 0.7, 0.22])
RETRIES = len(_NEED_IF_UNALIGNED) - 1


@lean_kernel
def _weigh(table: Array, demand: Array, ngrams: Array, weights: Array) -> None:
    for ngram in ngrams:
        if ngram < len(weights):  # later ones are in no sentence of the pool
            covered = min(table[ngram, COVERED], _SATURATED)
            unsure = covered <= min(table[ngram, UNALIGNED], RETRIES)
            need = _NEED_IF_UNALIGNED[covered] if unsure else _NEED[covered]
            weights[ngram] = max(demand[ngram], 0) * need / WORD_WORTH


@lean_kernel
def _sum(ngrams: Array, offsets: Array, weights: Array, candidates: Array, gains: Array) -> None:
    for index in range(len(candidates)):
        fetch_ahead(ngrams, offsets, weights, candidates, index)
        gain, sentence = 0.0, candidates[index]
        # Unsigned indices spare numba's handling of negative ones, which is most of the loop.
        for position in range(np.uint64(offsets[sentence]), np.uint64(offsets[sentence + 1])):
            if ngrams[position] >= 0:
                gain += weights[np.uint32(ngrams[position])]
        gains[index] = gain


class Gain(Strategy):
    """Keeps each n-gram's weight in one small array, since ranking is bound by memory."""

    def __init__(self, sentences: Sentences, seed: int, demand: Array | None = None) -> None:
        """`demand` replaces the pool's own, by n-gram."""
        super().__init__(sentences, seed)
        table = sentences.ngrams.counts.table
        self._demand = table[:, DEMAND].copy() if demand is None else demand
        self._weights = np.empty(len(table), np.float32)
        _weigh(table, self._demand, np.arange(len(table), dtype=np.int32), self._weights)

    def update(self, sentences: Array) -> None:
        ngrams = self.sentences.ngrams
        _weigh(ngrams.counts.table, self._demand, ngrams.of(sentences), self._weights)

    def priorities(self, candidates: Array) -> Array:
        gains = np.empty(len(candidates))
        _sum(*self.sentences.ngrams.listed, self._weights, candidates, gains)
        gains /= np.maximum(self.sentences["words"][candidates], 1)
        return gains

    def reason(self, sentence: int, text: str) -> str:
        """Names the new or unsure words and phrases that are most in demand."""
        ngrams, offsets, published, table, _ = self.sentences.ngrams.counts
        ids = ids_of(ngrams[offsets[sentence] :][: published[sentence]])
        demand, rows = self._demand[ids], table[ids]
        covered = rows[:, COVERED]
        needed = np.flatnonzero((covered <= np.minimum(rows[:, UNALIGNED], RETRIES)) & (demand > 0))
        tokens, gaps = tokenise(text)
        spans = [
            (start, start + order)
            for order in range(1, PUBLISHED_ORDER + 1)
            for start in range(len(tokens) - order + 1)
        ]
        named: dict[str, None] = {}
        for index in needed[np.argsort(-demand[needed], kind="stable")].tolist():
            start, end = spans[index]
            if tokens[start][0].isalpha() and tokens[end - 1][0].isalpha():
                phrase = normalise(join(Tokens(tokens[start:end], ["", *gaps[start + 1 : end]])))
                named[f"“{phrase}” is {'not yet aligned' if covered[index] else 'new'}"] = None
                if len(named) == _NAMED:
                    break
        return "; ".join(named) or "more examples of phrases that are already translated"
