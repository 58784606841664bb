"""Counts of linked words and of target n-grams, and the scores that phrase pairs get from them.

Layout: one hash table; a key starts from the kind of count that it holds.
"""

import math

import numpy as np

from crowdmt.arrays.columns import Array, Ragged, chunks
from crowdmt.arrays.kernel import inlined_step, lean_kernel, step
from crowdmt.arrays.table import HashTable, combine, count_of, insert, seed
from crowdmt.mt.bitext import FIRST, LAST, WORD, Bitext, Sides, is_unlinked

COUNTED_LENGTH = 2
_LINK, _SOURCE_TOTAL, _TARGET_TOTAL, _TARGET_NGRAM = range(4)
_NULL = -1
_SMOOTHING = 0.5
_TOKENS_PER_CHUNK = 1 << 15


@inlined_step
def _word_key(kind: int, word: int) -> int:
    return combine(seed(kind), word)


@step
def _count_link(slots: Array, source_word: int, target_word: int, sign: int) -> None:
    slots[insert(slots, combine(_word_key(_LINK, source_word), target_word)), 1] += sign
    slots[insert(slots, _word_key(_SOURCE_TOTAL, source_word)), 1] += sign
    slots[insert(slots, _word_key(_TARGET_TOTAL, target_word)), 1] += sign


@lean_kernel
def _count(slots: Array, sides: Sides, pairs: Array, links: Ragged, sign: int) -> None:
    source, target = sides.source, sides.target
    for row, pair in enumerate(pairs):
        source_start, source_end = sides.source_starts[pair] + 1, sides.source_starts[pair + 1] - 1
        target_start, target_end = sides.target_starts[pair] + 1, sides.target_starts[pair + 1] - 1
        for link in range(links.offsets[row], links.offsets[row + 1], 2):
            source_word = source[source_start + links.values[link], WORD]
            _count_link(
                slots, source_word, target[target_start + links.values[link + 1], WORD], sign
            )
        for position in range(source_start, source_end):
            if is_unlinked(source, position):
                _count_link(slots, source[position, WORD], _NULL, sign)
        for position in range(target_start, target_end):
            if is_unlinked(target, position):
                _count_link(slots, _NULL, target[position, WORD], sign)
            key = seed(_TARGET_NGRAM)
            for last in range(position, min(position + COUNTED_LENGTH, target_end)):
                key = combine(key, target[last, WORD])
                slots[insert(slots, key), 1] += sign


def count_pairs(table: HashTable, bitext: Bitext, pairs: Array, sign: int) -> None:
    """Count pairs as they are now linked (sign 1), or take those counts back (sign -1)."""
    links = bitext.links(pairs)
    sizes = bitext.source.lengths(pairs) + bitext.target.lengths(pairs) + links.lengths()
    for chunk in chunks(sizes, _TOKENS_PER_CHUNK):
        table.reserve((3 + COUNTED_LENGTH) * int(sizes[chunk].sum()))
        part = Ragged(links.values, links.offsets[chunk.start : chunk.stop + 1])
        _count(table.slots, bitext.view, pairs[chunk], part, sign)


@inlined_step
def link_count(slots: Array, source_word: int, target_word: int) -> int:
    return count_of(slots, combine(_word_key(_LINK, source_word), target_word))


@inlined_step
def _probability(slots: Array, word: int, given: int, forward: bool) -> float:
    source_word, target_word = (given, word) if forward else (word, given)
    joint = link_count(slots, source_word, target_word)
    total = count_of(slots, _word_key(_SOURCE_TOTAL if forward else _TARGET_TOTAL, given))
    return (joint - _SMOOTHING) / (total + _SMOOTHING)


@step
def lexical_weight(
    slots: Array, side: Array, start: int, end: int, other: Array, forward: bool
) -> float:
    """log lex(words | their links), after Koehn, Och and Marcu (2003), from each outer link."""
    product = 1.0
    for position in range(start, end):
        word = np.int64(side[position, WORD])
        first = last = np.int64(_NULL)
        if not is_unlinked(side, position):
            first = np.int64(other[side[position, FIRST], WORD])
            last = np.int64(other[side[position, LAST], WORD])
        probability = _probability(slots, word, first, forward)  # type: ignore[arg-type]
        if last != first:
            probability = (probability + _probability(slots, word, last, forward)) / 2  # type: ignore[arg-type]
        product *= probability
    return math.log(product)


@step
def _ngram_count(slots: Array, target: Array, start: int, end: int) -> int:
    key = seed(_TARGET_NGRAM)
    for position in range(start, end):
        key = combine(key, target[position, WORD])
    return count_of(slots, key)


@step
def target_count(slots: Array, target: Array, start: int, end: int) -> float:
    """How often a target phrase occurs; past `COUNTED_LENGTH`, by a Markov estimate."""
    if start == end:
        return count_of(slots, _word_key(_TARGET_TOTAL, _NULL))
    count = float(_ngram_count(slots, target, start, min(end, start + COUNTED_LENGTH)))
    for first in range(start + 1, end - COUNTED_LENGTH + 1):
        count *= _ngram_count(slots, target, first, first + COUNTED_LENGTH)
        count /= _ngram_count(slots, target, first, first + COUNTED_LENGTH - 1)
    return count


@lean_kernel
def link_total(slots: Array, word: int, is_source: bool) -> int:
    """How many links a word has, each time that it has none counting as one."""
    return count_of(slots, _word_key(_SOURCE_TOTAL if is_source else _TARGET_TOTAL, word))
