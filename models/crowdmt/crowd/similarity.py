"""Graded agreement between two texts: shared word and character n-grams, case included.

Words are scored by F1, as in BLEU made symmetrical. Characters are scored by F2, as in chrF
(Popović, 2015): they credit a word that is nearly right, and punish leaving things out.
"""

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import inlined_step, kernel
from crowdmt.arrays.table import combine

WORD_ORDERS = 3
CHARACTER_ORDER = 4
CHARACTER_SHARE = 0.15
_RECALL_WEIGHT = 4.0
_CONTINUATION_MASK, _CONTINUATION = 0xC0, 0x80
_CHARACTER_BITS = 16
_COUNT = (1 << 24) - 1


@kernel
def profile(texts: Array, letters: Array, words: Array, text: int) -> Array:
    """Hashes of a text's n-grams. The lowest two bits give the order, or 0 for characters."""
    record = texts[text]
    grams = np.empty(WORD_ORDERS * (record.end_word - record.first_word) + record.length, np.int64)
    size = 0
    for start in range(record.first_word, record.end_word):
        key = 0
        for order in range(1, min(WORD_ORDERS, record.end_word - start) + 1):
            key = combine(key, np.int64(words[start + order - 1]))  # type: ignore[arg-type]
            grams[size] = key & ~3 | order
            size += 1
    window, seen = 0, 0
    for index in range(record.start, record.end):
        # Each character shifts the window once, however many bytes it takes.
        if letters[index] & _CONTINUATION_MASK != _CONTINUATION:
            window = window << _CHARACTER_BITS | letters[index]
            seen += 1
        else:
            window = window & ~0xFFFF | (window << 6 ^ letters[index]) & 0xFFFF
        ends = index + 1 == record.end or letters[index + 1] & _CONTINUATION_MASK != _CONTINUATION
        if ends and seen >= min(CHARACTER_ORDER, record.length):
            grams[size] = combine(window, 0) & ~3
            size += 1
    return grams[:size]


@inlined_step
def _slot(slots: Array, capacity: int, gram: int) -> int:
    slot = gram >> 32 & capacity - 1
    while slots[slot] != 0 and (slots[slot] ^ gram) & ~_COUNT != 0:
        slot = slot + 1 & capacity - 1
    return slot


@kernel
def compare(first: Array, second: Array) -> tuple[float, float]:
    """From 0 to 1: how well each of two profiles renders the other."""
    capacity = 64
    while capacity < 3 * len(first):
        capacity *= 2
    # A small hash table, with the tallies for each order after it to save an allocation. A slot
    # holds a gram's upper bits over a count, so that repeats cost no more than other grams.
    slots = np.zeros(capacity + 3 * (WORD_ORDERS + 1), np.int64)
    in_first, in_second, shared = capacity, capacity + 4, capacity + 8
    for gram in first:
        slot = _slot(slots, capacity, gram)
        slots[slot] = gram & ~_COUNT | (slots[slot] & _COUNT) + 1
        slots[in_first + (gram & 3)] += 1
    for gram in second:
        slot = _slot(slots, capacity, gram)
        matched = slots[slot] & _COUNT > 0
        slots[slot] -= matched
        slots[shared + (gram & 3)] += matched
        slots[in_second + (gram & 3)] += 1
    word_score, orders = 0.0, 0
    for order in range(1, WORD_ORDERS + 1):
        total = slots[in_first + order] + slots[in_second + order]
        if total > 0:
            word_score += 2 * slots[shared + order] / total
            orders += 1
    if orders == 0:
        return 0.0, 0.0
    word_score *= (1 - CHARACTER_SHARE) / orders
    hits = CHARACTER_SHARE * (1 + _RECALL_WEIGHT) * slots[shared]
    return (
        word_score + hits / (slots[in_first] + _RECALL_WEIGHT * slots[in_second]),
        word_score + hits / (slots[in_second] + _RECALL_WEIGHT * slots[in_first]),
    )
