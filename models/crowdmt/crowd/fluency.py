"""Fluency: the share of a text's word pairs that also occur in answers to other sentences.

A row of the table holds a pair's count and the sum of a hash of each sentence it occurred in. The
sum tells whether one sentence accounts for them all, and both can be taken back exactly.
"""

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import inlined_step, step
from crowdmt.arrays.table import ABSENT, combine, find, insert

EDGE = -1


@inlined_step
def _pair(words: Array, index: int) -> int:
    before = words[index - 1] + 0 if index > 0 else EDGE
    after = words[index] + 0 if index < len(words) else EDGE
    return combine(combine(0, before), after)


@step
def count_pairs(bigrams: Array, words: Array, sentence: int, sign: int) -> None:
    stamp = combine(sentence, 0) >> 32
    for index in range(len(words) + 1):
        row = insert(bigrams, _pair(words, index))
        bigrams[row, 1] += sign
        bigrams[row, 2] += sign * stamp


@step
def fluency(bigrams: Array, words: Array, sentence: int) -> float:
    stamp = combine(sentence, 0) >> 32
    attested = 0
    for index in range(len(words) + 1):
        row = find(bigrams, _pair(words, index))
        if row != ABSENT and bigrams[row, 2] != bigrams[row, 1] * stamp:
            attested += 1
    return attested / (len(words) + 1)
