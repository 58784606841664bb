"""The default strategy: what a sentence is expected to add, for each word that is paid for.

    gain(S) = sum over its n-grams x of demand(x) * need(x) / words(S)

Demand is how much other text has x, times what an n-gram of its kind is worth. Need falls as x is
translated, and falls less for a word whose translations could not be aligned.
"""

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import lean_kernel
from crowdmt.selection.ngrams import (
    COVERED,
    DEMAND,
    PUBLISHED_ORDER,
    UNALIGNED,
    WORD_WORTH,
    Counts,
    ids_of,
)
from crowdmt.selection.strategy import Strategy
from crowdmt.text.tokens import Tokens, join, normalise, tokenise

_NAMED = 3
_SATURATED = 60
_NEED = np.concatenate(([1, 0.27, 0.15], np.arange(4, _SATURATED + 1) ** -2.2, [0]))
# A word that still has no counterpart after that probably never has one.
_NEED_IF_UNALIGNED = np.array([1, 0.7, 0.22])
RETRIES = len(_NEED_IF_UNALIGNED) - 1


@lean_kernel
def _priorities(counts: Counts, demand: Array, candidates: Array, priorities: Array) -> None:
    ngrams, offsets, _, table, _ = counts
    for index in range(len(candidates)):
        gain, sentence = 0.0, candidates[index]
        # Unsigned indices spare numba's handling of negative ones, which is most of the loop.
        for position in range(np.uint64(offsets[sentence]), np.uint64(offsets[sentence + 1])):
            if ngrams[position] >= 0:
                ngram = np.uint32(ngrams[position])
                covered = np.uint32(min(table[ngram, COVERED], _SATURATED))
                need = _NEED[covered]
                if table[ngram, UNALIGNED] > 0 and covered <= min(table[ngram, UNALIGNED], RETRIES):
                    need = _NEED_IF_UNALIGNED[covered]
                gain += max(demand[ngram, DEMAND], 0) * need
        priorities[index] = gain / WORD_WORTH


class Gain(Strategy):
    """`demand` may be replaced by a table made for some other text."""

    demand: Array | None = None

    def priorities(self, candidates: Array) -> Array:
        counts, gains = self.sentences.ngrams.counts, np.empty(len(candidates))
        _priorities(counts, counts.table if self.demand is None else self.demand, candidates, gains)
        return np.asarray(gains / np.maximum(self.sentences["words"][candidates], 1))

    def reason(self, sentence: int, text: str) -> str:
        """Names the new or unsure words and phrases that are most in demand."""
        ngrams, offsets, published, table, _ = self.sentences.ngrams.counts
        ids = ids_of(ngrams[offsets[sentence] :][: published[sentence]])
        demand = (table if self.demand is None else self.demand)[ids, DEMAND]
        covered = table[ids, COVERED]
        needed = (covered <= np.minimum(table[ids, UNALIGNED], RETRIES)) & (demand > 0)
        tokens, gaps = tokenise(text)
        spans = [
            (start, start + order)
            for order in range(1, PUBLISHED_ORDER + 1)
            for start in range(len(tokens) - order + 1)
        ]
        named: dict[str, None] = {}
        for index in np.argsort(-demand * needed, kind="stable")[:_NAMED].tolist():
            if needed[index]:
                start, end = spans[index]
                phrase = normalise(join(Tokens(tokens[start:end], ["", *gaps[start + 1 : end]])))
                named[f"“{phrase}” is {'not yet aligned' if covered[index] else 'new'}"] = None
        return "; ".join(named) or "more examples of phrases that are already translated"
