"""Demand for the n-grams of a text that the user wants translated.

A few pages hold too few of their domain's phrases, so the pool's sentences that resemble them
count as well: those with a positive log-likelihood ratio (after Moore and Lewis, ACL 2010). They
hold too few of its words to find all of those, so the ones found help to find the rest.
"""

from collections.abc import Sequence

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.selection.ngrams import DEMAND
from crowdmt.selection.sentences import Sentences

ASKED_WEIGHT = 10
"""A sentence that someone wants translated counts as this many of the pool's."""
_LEAST_SHARE = 0.25
_SMOOTHING = 0.3
_WIDENINGS = 3
# Short, common sentences are a little like any text, and would lead the search out of the domain.
_CLEARLY_ALIKE = 2.0


def _alike(words: Ragged, wanted: Array) -> Array:
    """Whether each sentence resembles a text in which each word has the share `wanted`."""
    in_pool, lengths = np.bincount(words.values), words.lengths()
    usual = np.maximum(in_pool, 1) / max(len(words.values), 1)

    def log_ratios(shares: Array) -> Array:
        by_word = np.log(_SMOOTHING + (1 - _SMOOTHING) * shares / usual)
        return np.diff(np.append(0, np.cumsum(by_word[words.values]))[words.offsets])

    wanted = wanted[: len(usual)]
    ratios = log_ratios(wanted)
    for _ in range(_WIDENINGS):
        found = words.values[np.repeat(ratios > _CLEARLY_ALIKE, lengths)]
        if len(found):
            ratios = log_ratios(
                (wanted + np.bincount(found, minlength=len(usual)) / len(found)) / 2
            )
    return ratios > 0


def demand_for(texts: Sequence[str], sentences: Sentences) -> Array:
    """By n-gram, in the units of the pool's own `DEMAND`."""
    ngrams = sentences.ngrams
    tokens = sentences.vocabulary.encode(list(dict.fromkeys(texts)), grow=False)
    wanted = np.bincount(ngrams.find(tokens), minlength=len(ngrams.worths))
    pool = np.flatnonzero(sentences.is_demand(np.arange(len(sentences))))
    words = ngrams.of_order(pool, 1)
    size = max(len(tokens.values), 1)
    alike = _alike(words, wanted / size)

    weight = max(ASKED_WEIGHT, _LEAST_SHARE * words.lengths()[alike].sum() / size)
    table = np.zeros_like(ngrams.counts.table)
    table[:, DEMAND] = 1 + (wanted * weight - 1) * ngrams.worths
    ngrams.demand(pool[alike], 1, table)
    return table[:, DEMAND].copy()
