"""What selection counts in a sentence, and what each is worth.

Beside the published n-grams there are two kinds that teach word order: two tokens with any one
between them, and the n-grams that open a sentence. All are called n-grams elsewhere.
"""

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.kernel import lean_kernel
from crowdmt.arrays.table import combine, seed
from crowdmt.selection.junk import NOT_TEXT, PUNCTUATION

PUBLISHED_ORDER = 3

# What translating one adds to BLEU wherever it recurs, fitted on dev sets. Numbers and markup are
# copied, so they add nothing, and punctuation adds a third.
WORD_WORTH = 40
_PUNCTUATION_DIVISOR = 3
_ANYWHERE, _OPENING = range(2)
_TOKENS, _STRIDE, _PLACE, _WORTH = range(4)
_SHAPES = np.array(
    [
        (1, 1, _ANYWHERE, WORD_WORTH),
        (2, 1, _ANYWHERE, 13),
        (3, 1, _ANYWHERE, 10),
        (2, 2, _ANYWHERE, 6),
        (1, 1, _OPENING, 12),
        (2, 1, _OPENING, 12),
        (3, 1, _OPENING, 12),
    ]
)
_REACHES = (_SHAPES[:, _TOKENS] - 1) * _SHAPES[:, _STRIDE]
_MOST = np.where(_SHAPES[:, _PLACE] == _OPENING, 1, np.iinfo(np.int64).max)


@lean_kernel
def _hash(words: Array, kinds: Array, offsets: Array, keys: Array, worths: Array) -> None:
    filled = 0
    for row in range(len(offsets) - 1):
        for shape in range(len(_SHAPES)):
            stride, full = _SHAPES[shape, _STRIDE], _SHAPES[shape, _WORTH]
            reach = _REACHES[shape]
            starts = min(offsets[row + 1] - offsets[row] - reach, _MOST[shape])
            for start in range(offsets[row], offsets[row] + starts):
                key, worth = seed(shape), full
                for position in range(start, start + reach + 1, stride):
                    key = combine(key, int(words[position]))
                    if kinds[words[position]] == NOT_TEXT:
                        worth = 0
                    elif kinds[words[position]] == PUNCTUATION:
                        worth = min(worth, full // _PUNCTUATION_DIVISOR)
                keys[filled], worths[filled] = key, worth
                filled += 1


def count(lengths: Array, shapes: int = len(_SHAPES)) -> Array:
    """How many of the first `shapes` shapes sentences of these lengths have."""
    starts = np.maximum(lengths[:, None] - _REACHES[:shapes], 0)
    return np.asarray(np.minimum(starts, _MOST[:shapes]).sum(axis=1))


def keys_of(words: Ragged, kinds: Array) -> tuple[Ragged, Array]:
    """Each sentence's hashes, shape by shape and from left to right, and their worths.

    `kinds` is by word.
    """
    sizes = count(words.lengths())
    keys = Ragged.from_lengths(np.empty(sizes.sum(), np.int64), sizes)
    worths = np.empty(len(keys.values), np.int8)
    _hash(words.values, kinds, words.offsets, keys.values, worths)
    return keys, worths
