"""An n-gram model that stays exact as sequences are added and taken back.

Interpolated modified Kneser-Ney (Chen and Goodman, 1998). Only integers are stored, and
probabilities are worked out at query time, so one sentence costs the same at any model size.

Layout: one hash table row for each n-gram of any order, and one for the empty context. Its value
packs the n-gram's adjusted count with what follows it: the sum of its followers' adjusted counts,
and how many of them have a count of 1, of 2, and of 3 or more. The few contexts with too many
followers for that are wide, and keep the last three numbers in a second row.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from crowdmt.arrays.columns import Array, Ragged, chunks
from crowdmt.arrays.kernel import inlined_step, lean_kernel, step
from crowdmt.arrays.table import ABSENT, HashTable, combine, count_of, find, insert
from crowdmt.state import State

START, END = -2, -3
MAX_ORDER = 5

_COUNT_MASK = (1 << 28) - 1
_WIDE = 1 << 28
_REST_SHIFT = 29
_TOTAL_BITS = 9  # of a context that is not wide
_NARROW_BITS, _WIDE_BITS = (9, 8), (24, 20)  # for the followers seen once, and twice
_SECOND_ROW = 1  # added to a key, all of which are odd
_EMPTY_CONTEXT = 1
_CAPPED_COUNT = 5
_DISCOUNTS_WITHOUT_DATA = np.array([0.7, 1.1, 1.5])
_TOKENS_PER_CHUNK = 1 << 14


class Ngrams(NamedTuple):
    """What a kernel needs to query a model.

    A context is an array of `order` rows: item n is the row of the last n tokens, and the first
    `ABSENT` ends it.
    """

    slots: Array
    discounts: Array  # [context length, min(count, 3)]
    uniform: float
    opening: Array  # the context at the start of a sequence


@inlined_step
def _unpack(packed: int, bits: tuple[int, int]) -> tuple[int, int, int]:
    once, twice = bits
    return packed & (1 << once) - 1, packed >> once & (1 << twice) - 1, packed >> once + twice


@inlined_step
def _pack(followers: tuple[int, int, int], bits: tuple[int, int]) -> int:
    return followers[0] | followers[1] << bits[0] | followers[2] << bits[0] + bits[1]


@inlined_step
def _followers(slots: Array, row: int) -> tuple[int, tuple[int, int, int]]:
    rest = slots[row, 1] >> _REST_SHIFT
    if slots[row, 1] & _WIDE:
        return rest, _unpack(count_of(slots, slots[row, 0] + _SECOND_ROW), _WIDE_BITS)
    return rest & (1 << _TOTAL_BITS) - 1, _unpack(rest >> _TOTAL_BITS, _NARROW_BITS)


@inlined_step
def _change_follower(slots: Array, row: int, before: int, after: int) -> None:
    total, (once, twice, often) = _followers(slots, row)
    total += after - before
    followers = (
        once + (after == 1) - (before == 1),
        twice + (after == 2) - (before == 2),
        often + (after > 2) - (before > 2),
    )
    is_wide = total >= 1 << _TOTAL_BITS
    if is_wide or slots[row, 1] & _WIDE:
        second = insert(slots, slots[row, 0] + _SECOND_ROW)
        slots[second, 1] = _pack(followers, _WIDE_BITS) if is_wide else 0
    rest = total if is_wide else total | _pack(followers, _NARROW_BITS) << _TOTAL_BITS
    slots[row, 1] = slots[row, 1] & _COUNT_MASK | _WIDE * is_wide | rest << _REST_SHIFT


@inlined_step
def advance(model: Ngrams, context: Array, token: int) -> float:
    """The probability of `token` in `context`, which is then moved past it."""
    slots, discounts = model.slots, model.discounts
    probability = model.uniform
    row, found = context[0], context[0]
    for length in range(len(discounts)):
        if row == ABSENT:
            context[length] = found
            if length + 1 < len(discounts):
                context[length + 1] = ABSENT
            break
        context[length] = found
        count = 0
        if found != ABSENT:
            found = find(slots, combine(slots[row, 0], np.int64(token)))  # type: ignore[arg-type]
            count = slots[found, 1] & _COUNT_MASK if found != ABSENT else 0
            if count == 0:
                found = ABSENT
        total, (once, twice, often) = _followers(slots, row)
        if total > 0:
            freed = discounts[length, 1] * once + discounts[length, 2] * twice
            freed += discounts[length, 3] * often
            probability = (count - discounts[length, min(count, 3)] + freed * probability) / total
        if length + 1 < len(discounts):
            row = context[length + 1]
    return probability


@step
def _count_token(
    slots: Array, spectrum: Array, contexts: Array, longest: int, token: int, sign: int
) -> None:
    for length in range(longest, -1, -1):
        row = insert(slots, combine(contexts[length], token))
        before = slots[row, 1] & _COUNT_MASK
        after = before + sign
        slots[row, 1] += sign
        _change_follower(slots, insert(slots, contexts[length]), before, after)
        spectrum[length, min(before, _CAPPED_COUNT)] -= before > 0
        spectrum[length, min(after, _CAPPED_COUNT)] += after > 0
        # A shorter n-gram counts the different words before it, so it changes only with those.
        if before > 0 and after > 0:
            break


@lean_kernel
def _count(slots: Array, spectrum: Array, rows: Ragged, sign: int, contexts: Array) -> None:
    order = len(spectrum)
    for row in range(len(rows.offsets) - 1):
        start, end = rows.offsets[row], rows.offsets[row + 1]
        contexts[0] = _EMPTY_CONTEXT
        contexts[1] = combine(contexts[0], np.int64(START))  # type: ignore[arg-type]
        for position in range(start, end + 1):
            token = rows.values[position] if position < end else END
            longest = min(position - start + 1, order - 1)
            _count_token(slots, spectrum, contexts, longest, token, sign)
            for length in range(longest, -1, -1):
                contexts[length + 1] = combine(contexts[length], token)


@lean_kernel
def _score_fragments(model: Ngrams, rows: Ragged, context: Array, scores: Array) -> None:
    for row in range(len(scores)):
        context[0], context[1] = model.opening[0], ABSENT
        scores[row] = 0
        for position in range(rows.offsets[row], rows.offsets[row + 1]):
            token = rows.values[position]
            if token == START:
                context[1], context[2] = model.opening[1], ABSENT
            else:
                scores[row] += math.log(advance(model, context, token))


class KneserNey:
    """A model of sequences of int32 tokens.

    >>> model = KneserNey(order=3)
    >>> model.learn(Ragged.from_rows([[1, 2, 3], [1, 2, 4]]))
    >>> model.probability([START, 1], 2) > model.probability([START, 1], 3)
    True
    """

    def __init__(self, order: int) -> None:
        if not 2 <= order <= MAX_ORDER:
            raise ValueError(f"the order must be from 2 to {MAX_ORDER}")
        self.table = HashTable()
        # How many n-grams of each order have each adjusted count.
        self._spectrum: Array = np.zeros((order, _CAPPED_COUNT + 1), np.int64)

    def learn(self, rows: Ragged) -> None:
        self.count(rows, 1)

    def forget(self, rows: Ragged) -> None:
        """Take back rows that were learned."""
        self.count(rows, -1)

    def count(self, rows: Ragged, sign: int) -> None:
        order = len(self._spectrum)
        contexts = np.empty(order + 1, np.int64)
        sizes = rows.lengths() + 1
        for chunk in chunks(sizes, _TOKENS_PER_CHUNK):
            self.table.reserve(2 * order * int(sizes[chunk].sum()) + 2)
            part = Ragged(rows.values, rows.offsets[chunk.start : chunk.stop + 1])
            _count(self.table.slots, self._spectrum, part, sign, contexts)

    def view(self) -> Ngrams:
        """Valid until the model next changes."""
        order = len(self._spectrum)
        opening = np.full(order, ABSENT, np.int32)
        opening[:2] = self.table.locate(np.array([_EMPTY_CONTEXT, combine(_EMPTY_CONTEXT, START)]))
        # One share is kept for all unknown tokens.
        uniform = 1 / (int(self._spectrum[0].sum()) + 1)
        return Ngrams(self.table.slots, self._discounts(), uniform, opening)

    def _discounts(self) -> Array:
        counts = np.arange(1, 4)
        seen = self._spectrum[:, 1:_CAPPED_COUNT]
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = seen[:, :1] / (seen[:, :1] + 2 * seen[:, 1:2])
            estimates = counts - (counts + 1) * ratio * seen[:, 1:] / seen[:, :-1]
        usable = ((estimates > 0) & (estimates < counts)).all(axis=1, keepdims=True)
        discounts = np.zeros((len(seen), 4))
        discounts[:, 1:] = np.where(usable, estimates, _DISCOUNTS_WITHOUT_DATA)
        return discounts

    def probability(self, context: Sequence[int], token: int) -> float:
        scores = score_fragments(self.view(), Ragged.from_rows([context, [*context, token]]))
        return math.exp(scores[1] - scores[0])

    def state(self) -> State:
        return {"table": self.table.state(), "spectrum": self._spectrum}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(len(state["spectrum"]))
        model.table, model._spectrum = HashTable.from_state(state["table"]), state["spectrum"]
        return model


def score_fragments(model: Ngrams, rows: Ragged) -> Array:
    """The log probability of each row with nothing known before it, unless it opens with START."""
    scores = np.empty(rows.rows)
    _score_fragments(model, rows, np.empty(MAX_ORDER, np.int32), scores)
    return scores
