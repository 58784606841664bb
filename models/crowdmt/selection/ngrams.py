"""Running counts of the n-grams of the untranslated pool U and the translated text L."""

from typing import NamedTuple, Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, RaggedColumn
from crowdmt.arrays.kernel import kernel
from crowdmt.arrays.table import HashTable, combine, insert
from crowdmt.state import State

MAX_ORDER = 3


class Counts(NamedTuple):
    """What a strategy reads.

    Sentence `s` has the n-grams `ngrams[offsets[s]:offsets[s + 1]]`: its words, then its bigrams,
    then its trigrams. One that it has already listed is written as `~id`, so that a strategy
    sees a set by skipping negative values while counting still sees every occurrence.
    """

    ngrams: Array
    offsets: Array
    in_pool: Array  # count(x|U), by n-gram
    covered: Array  # count(x|L), by n-gram
    pool_size: int  # the sum of `in_pool`


@kernel
def _hash_ngrams(words: Array, offsets: Array, keys: Array) -> None:
    filled = 0
    for row in range(len(offsets) - 1):
        for order in range(1, MAX_ORDER + 1):
            for start in range(offsets[row], offsets[row + 1] - order + 1):
                key = order
                for position in range(start, start + order):
                    key = combine(key, int(words[position]))
                keys[filled] = key
                filled += 1


@kernel
def number_keys(slots: Array, keys: Array, ids: Array) -> None:
    """Dense ids in order of appearance. Column 1 holds the id plus one: zero marks a new key."""
    for index in range(len(keys)):
        slot = insert(slots, keys[index])
        if slots[slot, 1] == 0:
            slots[slot, 1] = slots[len(slots) - 1, 0]
        ids[index] = slots[slot, 1] - 1


@kernel
def _mark_repeats(ids: Array, offsets: Array, last_row: Array) -> None:
    for row in range(1, len(offsets)):
        for position in range(offsets[row - 1], offsets[row]):
            ngram = ids[position]
            if last_row[ngram] == row:
                ids[position] = ~ngram
            last_row[ngram] = row


@kernel
def _tally(ngrams: Array, offsets: Array, sentences: Array, times: Array, counts: Array) -> int:
    total = 0
    for index, sentence in enumerate(sentences):
        if times[index] != 0:
            for position in range(offsets[sentence], offsets[sentence + 1]):
                counts[max(ngrams[position], ~ngrams[position])] += times[index]
                total += times[index]
    return total


def ngram_keys(words: Ragged) -> Ragged:
    """A 64-bit key for each n-gram of each row, in the order that `Counts` describes."""
    lengths = sum(np.maximum(words.lengths() - shorter, 0) for shorter in range(MAX_ORDER))
    keys = Ragged.from_lengths(np.empty(np.sum(lengths), np.int64), lengths)
    _hash_ngrams(words.values, words.offsets, keys.values)
    return keys


def spans(length: int) -> list[tuple[int, int]]:
    """Where each n-gram of a sentence of `length` tokens starts and ends."""
    orders = range(1, MAX_ORDER + 1)
    return [(start, start + order) for order in orders for start in range(length - order + 1)]


class NgramTable:
    """Numbers the n-grams of each distinct sentence once, then counts them by sentence."""

    def __init__(self) -> None:
        self._ids = HashTable()
        self._ngrams = RaggedColumn()
        self._in_pool = Column(np.int32)
        self._covered = Column(np.int32)
        self._pool_size = 0

    @property
    def counts(self) -> Counts:
        return Counts(*self._ngrams.view, self._in_pool.view, self._covered.view, self._pool_size)

    def append(self, words: Ragged) -> None:
        """List the n-grams of new sentences, which count for nothing yet."""
        keys = ngram_keys(words)
        ids = np.empty(len(keys.values), np.int32)
        self._ids.reserve(len(ids))
        number_keys(self._ids.slots, keys.values, ids)
        _mark_repeats(ids, keys.offsets, np.zeros(len(self._ids), np.int32))
        self._ngrams.extend(Ragged(ids, keys.offsets))
        self._in_pool.grow_to(len(self._ids))
        self._covered.grow_to(len(self._ids))

    def count(self, sentences: Array, in_pool: Array, covered: Array) -> None:
        """Add each sentence to U and to L that many times; a negative number takes it out."""
        ngrams, offsets = self._ngrams.view
        self._pool_size += _tally(ngrams, offsets, sentences, in_pool, self._in_pool.view)
        _tally(ngrams, offsets, sentences, covered, self._covered.view)

    def state(self) -> State:
        return {
            "ids": self._ids.state(),
            "ngrams": self._ngrams.state(),
            "in_pool": self._in_pool.state(),
            "covered": self._covered.state(),
            "pool_size": self._pool_size,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        table = cls()
        table._ids = HashTable.from_state(state["ids"])
        table._ngrams = RaggedColumn.from_state(state["ngrams"])
        table._in_pool = Column.from_state(state["in_pool"])
        table._covered = Column.from_state(state["covered"])
        table._pool_size = state["pool_size"]
        return table
