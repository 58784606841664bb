"""Running counts of the n-grams of the untranslated pool U and the translated text L."""

from typing import NamedTuple, Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, RaggedColumn, Rows
from crowdmt.arrays.kernel import lean_kernel
from crowdmt.arrays.table import ABSENT, HashTable, combine, insert, seed
from crowdmt.selection.junk import FIRST_SCRIPT, NOT_TEXT, PUNCTUATION
from crowdmt.state import State

PUBLISHED_ORDER = 3
MAX_ORDER = 5
# Past this many n-grams, a long one is listed only if its trigrams were all seen before. Most
# never recur, and they would take more memory than all the rest.
LIST_ALL_BELOW = 4_000_000

# What translating an n-gram once adds to BLEU wherever it recurs, by order, fitted on dev sets.
# Numbers and markup are copied, so they add nothing, and punctuation adds half.
WORD_WORTH = 20
_WORTH = np.array([0, WORD_WORTH, 8, 6, 8, 8])

IN_POOL, COVERED, DEMAND, UNALIGNED = range(4)


class Counts(NamedTuple):
    """What a strategy reads.

    Sentence `s` has the n-grams `ngrams[offsets[s]:offsets[s + 1]]`, shortest first and then from
    left to right. One that it has already listed is written as `~id`, so that a strategy sees a
    set by skipping negative values while counting still sees every occurrence.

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
def _hash_ngrams(words: Array, kinds: Array, offsets: Array, keys: Array, worths: Array) -> None:
    filled = 0
    for row in range(len(offsets) - 1):
        for order in range(1, MAX_ORDER + 1):
            for start in range(offsets[row], offsets[row + 1] - order + 1):
                key, worth = seed(order), _WORTH[order]
                for position in range(start, start + order):
                    key = combine(key, int(words[position]))
                    if kinds[position] == NOT_TEXT:
                        worth = 0
                    elif kinds[position] == PUNCTUATION:
                        worth = min(worth, _WORTH[order] // 2)
                keys[filled], worths[filled] = key, worth
                filled += 1


@lean_kernel
def number_key(slots: Array, key: int) -> int:
    """Dense ids in order of appearance. Column 1 holds the id plus one: zero marks a new key."""
    slot = insert(slots, key)
    if slots[slot, 1] == 0:
        slots[slot, 1] = slots[len(slots) - 1, 0]
    return slots[slot, 1] - 1  # type: ignore[no-any-return]


@lean_kernel
def _number(slots: Array, keys: Array, lengths: Array, list_all_below: int, ids: Array) -> None:
    """An n-gram that is left out gets `ABSENT`."""
    at = 0
    for length in lengths:
        known = slots[len(slots) - 1, 0]
        trigrams = at + 2 * length - 1
        for order in range(1, MAX_ORDER + 1):
            for start in range(length - order + 1):
                listed = True
                if order > PUBLISHED_ORDER and known >= list_all_below:
                    for part in range(start, start + order - PUBLISHED_ORDER + 1):
                        listed &= ids[trigrams + part] < known
                ids[at] = number_key(slots, keys[at]) if listed else ABSENT
                at += 1


@lean_kernel
def _mark_repeats(ids: Array, offsets: Array, last_row: Array) -> None:
    for row in range(1, len(offsets)):
        for position in range(offsets[row - 1], offsets[row]):
            ngram = ids[position]
            if last_row[ngram] == row:
                ids[position] = ~ngram
            last_row[ngram] = row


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


def _listed(lengths: Array, order: int) -> Array:
    """How many n-grams up to `order` sentences of these lengths have."""
    return np.asarray(sum(np.maximum(lengths - shorter, 0) for shorter in range(order)))


def _keys(words: Ragged, kinds: Array) -> tuple[Ragged, Array]:
    sizes = _listed(words.lengths(), MAX_ORDER)
    keys = Ragged.from_lengths(np.empty(sizes.sum(), np.int64), sizes)
    worths = np.empty(len(keys.values), np.int8)
    _hash_ngrams(words.values, kinds, words.offsets, keys.values, worths)
    return keys, worths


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
        starts = offsets[sentences] + _listed(tokens, order - 1)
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
        keys, _ = _keys(words, np.full(len(words.values), FIRST_SCRIPT, np.int16))
        rows = self._ids.locate(keys.values)
        return np.asarray(self._ids.slots[rows[rows != ABSENT], 1] - 1)

    def append(self, words: Ragged, kinds: Array) -> None:
        """List the n-grams of new sentences, which count for nothing yet."""
        keys, worths = _keys(words, kinds)
        known, ids = len(self._ids), np.empty(len(worths), np.int32)
        self._ids.reserve(len(ids))
        _number(self._ids.slots, keys.values, words.lengths(), LIST_ALL_BELOW, ids)
        self._worths.grow_to(len(self._ids))
        self.worths[ids[ids >= known]] = worths[ids >= known]
        self._table.append(len(self._ids) - known)[:, DEMAND] = 1 - self.worths[known:]
        listed = Ragged(ids[ids != ABSENT], np.append(0, np.cumsum(ids != ABSENT))[keys.offsets])
        _mark_repeats(*listed, np.zeros(len(self._ids), np.int32))
        self._ngrams.extend(listed)
        self._published.extend(_listed(words.lengths(), PUBLISHED_ORDER))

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
