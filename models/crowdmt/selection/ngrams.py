"""Running counts of the n-grams of the untranslated pool U and the translated text L."""

from typing import NamedTuple, Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, RaggedColumn, Rows, chunks
from crowdmt.arrays.kernel import lean_kernel
from crowdmt.arrays.table import ABSENT, HashTable, expect, insert
from crowdmt.selection import patterns
from crowdmt.selection.junk import FIRST_SCRIPT
from crowdmt.selection.patterns import PUBLISHED_ORDER
from crowdmt.state import State

IN_POOL, COVERED, DEMAND, UNALIGNED = range(4)
_TOKENS_PER_CHUNK = 200_000
_ID_BITS = 32
_ID_MASK = (1 << _ID_BITS) - 1


class Counts(NamedTuple):
    """What a strategy reads.

    Sentence `s` has the n-grams `ngrams[offsets[s]:offsets[s + 1]]`, in the order of
    `patterns.keys_of`. One that it has already listed is written as `~id`, so that a strategy sees
    a set by skipping negative values while counting still sees every occurrence.

    An n-gram's row in `table` holds:
        IN_POOL    count(x|U), up to the published order
        COVERED    count(x|L)
        DEMAND     its worth for each different sentence that has it, but for most of the first:
                   a sentence's own n-grams say little about other text
        UNALIGNED  for a word, how often it was translated with no clear counterpart
    """

    ngrams: Array
    offsets: Array
    published: Array  # by sentence: how many of its n-grams are up to the published order
    table: Array
    pool_size: int  # the sum of IN_POOL


@lean_kernel
def _list(slots: Array, keys: Ragged, first_sentence: int, listed: Array) -> None:
    """Number n-grams in order of appearance.

    Column 1 of `slots` packs the latest sentence that has the n-gram with its id plus one.
    """
    for row in range(len(keys.offsets) - 1):
        stamp = (first_sentence + row + 1) << _ID_BITS
        for position in range(keys.offsets[row], keys.offsets[row + 1]):
            expect(slots, keys.values, position)
            slot = insert(slots, keys.values[position])
            number = slots[slot, 1] & _ID_MASK or slots[len(slots) - 1, 0]
            listed[position] = ~(number - 1) if slots[slot, 1] > stamp else number - 1
            slots[slot, 1] = stamp | number


@lean_kernel
def _tally(counts: Counts, sentences: Array, in_pool: Array, covered: Array) -> None:
    ngrams, offsets, published, table, _ = counts
    for index in range(len(sentences)):
        start = offsets[sentences[index]]
        for position in range(start, offsets[sentences[index] + 1]):
            ngram = max(ngrams[position], ~ngrams[position])
            table[ngram, COVERED] += covered[index]
            if position - start < published[sentences[index]]:
                table[ngram, IN_POOL] += in_pool[index]


@lean_kernel
def _demand(counts: Counts, worths: Array, sentences: Array, times: Array, table: Array) -> None:
    ngrams, offsets, _, _, _ = counts
    for index in range(len(sentences)):
        for position in range(offsets[sentences[index]], offsets[sentences[index] + 1]):
            if ngrams[position] >= 0:
                table[ngrams[position], DEMAND] += times[index] * worths[ngrams[position]]


def ids_of(listed: Array) -> Array:
    """Listed n-grams as plain ids, repeats too."""
    return np.asarray(np.maximum(listed, ~listed))


class NgramTable:
    """Numbers the n-grams of each distinct sentence once, then counts them by sentence."""

    def __init__(self) -> None:
        self._ids = HashTable()
        self._ngrams = RaggedColumn()
        self._published = Column(np.int32)
        self._table = Rows(4)
        self._worths = Column(np.int8)
        self._pool_size = 0

    @property
    def counts(self) -> Counts:
        return Counts(*self._ngrams.view, self._published.view, self._table.view, self._pool_size)

    @property
    def listed(self) -> Ragged:
        return self._ngrams.view

    @property
    def worths(self) -> Array:
        return self._worths.view

    def of_order(self, sentences: Array, order: int) -> Ragged:
        """The ids of the sentences' n-grams of one order, up to the published, left to right."""
        ngrams, offsets, published, _, _ = self.counts
        # Two or more tokens have 3n - 3 published n-grams.
        tokens = np.minimum(published[sentences] // PUBLISHED_ORDER + 1, published[sentences])
        rows = Ragged.from_lengths(ngrams, np.maximum(tokens - order + 1, 0))
        starts = offsets[sentences] + patterns.count(tokens, order - 1)
        shifts = np.repeat(starts - rows.offsets[:-1], rows.lengths())
        return Ragged(ids_of(ngrams[shifts + np.arange(len(shifts))]), rows.offsets)

    def of(self, sentences: Array) -> Array:
        """The id of every n-gram of the sentences."""
        listed = self._ngrams.view
        return ids_of(
            listed.row(sentences[0]) if len(sentences) == 1 else listed.take(sentences)[0]
        )

    def find(self, words: Ragged) -> Array:
        """The id of every occurrence of a known n-gram."""
        kinds = np.full(words.values.max(initial=0) + 1, FIRST_SCRIPT, np.int16)
        keys, _ = patterns.keys_of(words, kinds)
        rows = self._ids.locate(keys.values)
        return np.asarray((self._ids.slots[rows[rows != ABSENT], 1] & _ID_MASK) - 1)

    def append(self, words: Ragged, kinds: Array) -> None:
        """List the n-grams of new sentences, which count for nothing yet. `kinds` is by word."""
        for chunk in chunks(words.lengths(), _TOKENS_PER_CHUNK):
            self._append(Ragged(words.values, words.offsets[chunk.start : chunk.stop + 1]), kinds)

    def _append(self, words: Ragged, kinds: Array) -> None:
        keys, worths = patterns.keys_of(words, kinds)
        known, ids = len(self._ids), np.empty(len(worths), np.int32)
        self._ids.reserve(len(ids))
        _list(self._ids.slots, keys, len(self._ngrams), ids)
        self._worths.grow_to(len(self._ids))
        self.worths[ids[ids >= known]] = worths[ids >= known]
        self._table.append(len(self._ids) - known)[:, DEMAND] = 1 - self.worths[known:]
        self._ngrams.extend(Ragged(ids, keys.offsets))
        self._published.extend(patterns.count(words.lengths(), PUBLISHED_ORDER))

    def count(self, sentences: Array, in_pool: Array, covered: Array) -> None:
        """Add each sentence to U and to L that many times; a negative number takes it out."""
        _tally(self.counts, sentences, in_pool, covered)
        self._pool_size += int(self._published.view[sentences] @ in_pool.astype(np.int64))

    def demand(self, sentences: Array, times: Array | int, table: Array | None = None) -> None:
        """Add to the demand for the sentences' n-grams, here or in another such table."""
        counts, times = self.counts, np.full(len(sentences), times, np.int32)
        _demand(counts, self.worths, sentences, times, counts.table if table is None else table)

    def state(self) -> State:
        return {
            "ids": self._ids.state(),
            "ngrams": self._ngrams.state(),
            "published": self._published.state(),
            "table": self._table.state(),
            "worths": self._worths.state(),
            "pool_size": self._pool_size,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        table = cls()
        table._ids = HashTable.from_state(state["ids"])
        table._ngrams = RaggedColumn.from_state(state["ngrams"])
        table._published = Column.from_state(state["published"])
        table._table = Rows.from_state(state["table"])
        table._worths = Column.from_state(state["worths"])
        table._pool_size = state["pool_size"]
        return table
