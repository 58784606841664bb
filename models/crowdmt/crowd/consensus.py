"""How well each answer matches the consensus: the word n-grams that two or more answers share.

Pairwise agreement asks whether most workers wrote a phrase. This asks whether anyone else did,
which is what tells a fair variant from a mistake.
"""

import numpy as np

from crowdmt.arrays.columns import Array, Record
from crowdmt.arrays.kernel import kernel, step
from crowdmt.arrays.table import combine, insert
from crowdmt.crowd.similarity import WORD_ORDERS

_SEATS_WITH_IT = 1


@kernel
def weigh_consensus(
    answers: Array, texts: Array, words: Array, sentence: Record, credible: int
) -> None:
    """Set each seated answer's F1 against the consensus. `credible` has a bit for each seat."""
    total = 0
    for seat in range(sentence.seated):
        text = texts[answers[sentence.seats[seat]].text]
        total += WORD_ORDERS * (text.end_word - text.first_word)
    capacity = 16
    while capacity < 2 * total:
        capacity *= 2
    grams = np.zeros((capacity + 1, 2), np.int64)
    rows, ends = np.empty(total, np.int64), np.zeros(sentence.seated + 1, np.int64)
    size, agreed = 0, 0
    for seat in range(sentence.seated):
        text = texts[answers[sentence.seats[seat]].text]
        for start in range(text.first_word, text.end_word):
            key = 0
            for index in range(start, min(start + WORD_ORDERS, text.end_word)):
                key = combine(key, words[index] + 0)
                row = insert(grams, key)
                holders = grams[row, _SEATS_WITH_IT]
                if not holders >> seat & 1:
                    grams[row, _SEATS_WITH_IT] |= 1 << seat
                    rows[size] = row
                    size += 1
                    agreed += credible >> seat & 1 and _is_one_bit(holders & credible)
        ends[seat + 1] = size
    for seat in range(sentence.seated):
        shared = 0
        for row in rows[ends[seat] : ends[seat + 1]]:
            holders = grams[row, _SEATS_WITH_IT] & credible
            shared += holders != 0 and not _is_one_bit(holders)
        own = ends[seat + 1] - ends[seat]
        answers[sentence.seats[seat]].consensus = 2 * shared / max(1, own + agreed)


@step
def _is_one_bit(bits: int) -> bool:
    return bits != 0 and bits & bits - 1 == 0
