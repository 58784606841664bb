"""Lines cut at spaces, so that a part which repeats is tokenised once."""

from collections.abc import Sequence

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.kernel import inlined_step, lean_kernel
from crowdmt.arrays.table import HashTable, combine, insert, seed

_SPACE, _ANGLE, _BRACE = b" <{"


@inlined_step
def _may_hold_spaced_token(text: Array, start: int, end: int) -> bool:
    """A tag, or a placeholder in double braces."""
    for position in range(start, end):
        doubled = position > start and text[position - 1] == _BRACE
        if text[position] == _ANGLE or (doubled and text[position] == _BRACE):
            return True
    return False


@lean_kernel
def _cut(lines: Ragged, line: int, slots: Array, parts: Ragged, bounds: Array) -> int:
    """Go on from `line` while the table has room, and return the line to go on from.

    `bounds` gets the start and end of each different part.
    """
    text = lines.values
    while line < len(lines.offsets) - 1:
        start, end = lines.offsets[line], lines.offsets[line + 1]
        if 2 * slots[-1, 0] + end - start > len(slots) - 2:
            break
        stays_whole, size = _may_hold_spaced_token(text, start, end), parts.offsets[line]
        while start < end:
            key, stop = seed(0), start
            while stop < end and (stays_whole or text[stop] != _SPACE):
                key, stop = combine(key, np.int64(text[stop])), stop + 1  # type: ignore[arg-type]
            if stop > start:
                slot = insert(slots, key)
                if slots[slot, 1] == 0:
                    slots[slot, 1] = slots[-1, 0]
                    bounds[slots[slot, 1] - 1, 0], bounds[slots[slot, 1] - 1, 1] = start, stop
                parts.values[size] = slots[slot, 1] - 1
                size += 1
            start = stop + 1
        line += 1
        parts.offsets[line] = size
    return line


def distinct_parts(lines: Sequence[str]) -> tuple[list[str], Ragged]:
    """The different parts, in order of appearance, and each line as indices into them.

    >>> distinct_parts(["no, no  sé", "sé <g id=1>"])[0]
    ['no,', 'no', 'sé', 'sé <g id=1>']
    """
    encoded = [line.encode(errors="surrogatepass") for line in lines]
    data = bytearray().join(encoded)
    text = Ragged.from_lengths(np.frombuffer(data, np.uint8), list(map(len, encoded)))
    # Memory that is never touched is free.
    most = data.count(_SPACE) + len(lines)
    parts = Ragged(np.empty(most, np.int32), np.zeros(len(lines) + 1, np.int64))
    table, bounds, line = HashTable(), np.empty((most, 2), np.int64), 0
    while line < len(lines):
        table.reserve(len(table) + len(encoded[line]) + 1)
        line = _cut(text, line, table.slots, parts, bounds)
    found = [
        data[start:end].decode(errors="surrogatepass")
        for start, end in bounds[: len(table)].tolist()
    ]
    return found, Ragged(parts.values[: parts.offsets[-1]], parts.offsets)
