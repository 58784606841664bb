"""A linked pair as a sequence of operations, for an n-gram model that sees across phrases.

After the operation sequence model of Durrani, Schmid and Fraser (2011), with jumps in place of
gaps. In target order, each word is produced from its source words or inserted, each unlinked
source word is dropped, and a move to anywhere but the next source word is a jump.
"""

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.kernel import inlined_step, lean_kernel, step
from crowdmt.arrays.table import combine, seed
from crowdmt.mt.bitext import FIRST, LAST, WORD, Bitext, Sides, is_unlinked

ORDER = 3
NO_WORD = -1
_LONG_JUMP = 3
_FIRST_JUMP_TOKEN = -10
_TOKEN_SHIFT = 33


@inlined_step
def jump_token(distance: int) -> int:
    return _FIRST_JUMP_TOKEN + max(-_LONG_JUMP, min(_LONG_JUMP, distance))


@inlined_step
def _token(target_word: int, first_source_word: int, last_source_word: int) -> int:
    key = combine(combine(seed(target_word), first_source_word), last_source_word)
    return abs(key >> _TOKEN_SHIFT)


@inlined_step
def _drop_unlinked(
    source: Array, cursor: int, end: int, tokens: Array, size: int
) -> tuple[int, int]:
    while cursor < end and is_unlinked(source, cursor):
        tokens[size] = _token(NO_WORD, source[cursor, WORD], NO_WORD)
        size += 1
        cursor += 1
    return size, cursor


@step
def write_operations(
    sides: Sides, box: tuple[int, int, int, int], entry: int, tokens: Array, size: int
) -> tuple[int, int]:
    """Append the operations of a phrase pair; return the new size and the next source position.

    `box` is the source start and end, then the target's. Reading starts at source `entry`.
    """
    source, target = sides.source, sides.target
    source_start, source_end, target_start, target_end = box
    size, cursor = _drop_unlinked(source, entry, source_end, tokens, size)
    previous = NO_WORD
    for position in range(target_start, target_end):
        word, first, last = target[position, WORD], target[position, FIRST], target[position, LAST]
        if is_unlinked(target, position):
            tokens[size] = _token(word, NO_WORD, NO_WORD)
            size += 1
            continue
        if first != cursor and first != previous:
            tokens[size] = jump_token(first - cursor)
            size += 1
        tokens[size] = _token(word, source[first, WORD], source[last, WORD])
        size += 1
        cursor, previous = last + 1, first
        if source[last, LAST] == position and last >= source_start:
            size, cursor = _drop_unlinked(source, cursor, source_end, tokens, size)
    return size, cursor


@lean_kernel
def _write_pairs(sides: Sides, pairs: Array, rows: Ragged) -> None:
    for row, pair in enumerate(pairs):
        source_start, target_start = sides.source_starts[pair] + 1, sides.target_starts[pair] + 1
        source_end, target_end = (
            sides.source_starts[pair + 1] - 1,
            sides.target_starts[pair + 1] - 1,
        )
        box = source_start, source_end, target_start, target_end
        size, _ = write_operations(sides, box, source_start, rows.values, rows.offsets[row])
        rows.offsets[row + 1] = size


def empty_rows(source_lengths: Array, target_lengths: Array) -> Ragged:
    """Room for the operations of pairs with these lengths."""
    room = source_lengths.sum() + 2 * target_lengths.sum()
    return Ragged(np.empty(room, np.int32), np.zeros(len(source_lengths) + 1, np.int64))


def operations_of(bitext: Bitext, pairs: Array) -> Ragged:
    rows = empty_rows(bitext.source.lengths(pairs), bitext.target.lengths(pairs))
    _write_pairs(bitext.view, pairs, rows)
    return Ragged(rows.values[: rows.offsets[-1]], rows.offsets)
