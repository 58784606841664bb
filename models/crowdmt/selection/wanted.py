"""Demand for the n-grams of a text that the user wants translated.

A few pages hold too few of their domain's phrases, so the pool's sentences that resemble them
count as well: those with a positive log-likelihood ratio (after Moore and Lewis, ACL 2010).
"""

from collections.abc import Sequence

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.selection.ngrams import DEMAND
from crowdmt.selection.sentences import Sentences

ASKED_WEIGHT = 10
"""A sentence that someone wants translated counts as this many of the pool's."""
_LEAST_SHARE = 0.25
_SMOOTHING = 0.3


def demand_for(texts: Sequence[str], sentences: Sentences) -> Array:
    """By n-gram, in the units of the pool's own `DEMAND`."""
    ngrams = sentences.ngrams
    tokens = sentences.vocabulary.encode(list(dict.fromkeys(texts)), grow=False)
    wanted = np.bincount(ngrams.find(tokens), minlength=len(ngrams.worths))
    pool = np.flatnonzero(sentences.is_demand(np.arange(len(sentences))))
    words = ngrams.of_order(pool, 1)
    in_pool = np.bincount(words.values)
    size = max(len(tokens.values), 1)
    ratios = wanted[: len(in_pool)] / size * len(words.values)
    evidence = np.log(_SMOOTHING + (1 - _SMOOTHING) * ratios / np.maximum(in_pool, 1))
    alike = np.diff(np.append(0, np.cumsum(evidence[words.values]))[words.offsets]) > 0

    weight = max(ASKED_WEIGHT, _LEAST_SHARE * words.lengths()[alike].sum() / size)
    table = np.zeros_like(ngrams.counts.table)
    table[:, DEMAND] = 1 + (wanted * weight - 1) * ngrams.worths
    ngrams.demand(pool[alike], 1, table)
    return table[:, DEMAND].copy()
