"""Word alignments as arrays, and as the plain text in which they are stored."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.kernel import lean_kernel
from crowdmt.errors import InputError

UNALIGNED = -1
_ZERO, _DASH, _SPACE, _TAB, _LINE_END = b"0- \t\n"
_MAX_DIGITS = 9


class Alignments(NamedTuple):
    """A row for each pair. All three are empty for a pair that cannot be aligned.

    links    source and target positions by turns, [i0, j0, i1, j1, ...], in ascending order
    forward  for each target token, the source position it chose, or `UNALIGNED`
    reverse  for each source token, the target position it chose, or `UNALIGNED`
    """

    links: Ragged
    forward: Ragged
    reverse: Ragged

    def to_lines(self) -> tuple[list[str], list[str], list[str]]:
        """Links as "0-0 1-2", and each direction's choices as "0 - 1"."""
        return (
            format_links(self.links),
            _format(self.forward, paired=False),
            _format(self.reverse, paired=False),
        )

    @staticmethod
    def from_lines(
        links: Sequence[str], forward: Sequence[str], reverse: Sequence[str]
    ) -> "Alignments":
        choices = (_parse(lines, paired=False) for lines in (forward, reverse))
        return Alignments(parse_links(links), *choices)


def format_links(links: Ragged) -> list[str]:
    return _format(links, paired=True)


def parse_links(lines: Sequence[str]) -> Ragged:
    return _parse(lines, paired=True)


def links_of(rows: Array, sources: Array, targets: Array, row_count: int) -> Ragged:
    """Rows of links, from the row and the two positions of each link, sorted by row."""
    values = np.stack((sources, targets), axis=1).astype(np.int32).ravel()
    return Ragged.from_lengths(values, 2 * np.bincount(rows, minlength=row_count))


def row_numbers(rows: Ragged) -> Array:
    """The row that each value is in."""
    return np.repeat(np.arange(rows.rows), rows.lengths())


@lean_kernel
def _write(rows: Ragged, paired: bool, text: Array) -> int:
    """Each row as a line, and their length in all."""
    size = 0
    for row in range(len(rows.offsets) - 1):
        for index in range(rows.offsets[row], rows.offsets[row + 1]):
            place = index - rows.offsets[row]
            if place > 0:
                text[size] = _DASH if paired and place % 2 else _SPACE
                size += 1
            value, unit = rows.values[index], 1
            while value >= 10 * unit:
                unit *= 10
            while unit:
                text[size] = _DASH if value == UNALIGNED else _ZERO + value // unit % 10
                size, unit = size + 1, unit // 10
        text[size] = _LINE_END
        size += 1
    return size


def _format(rows: Ragged, *, paired: bool) -> list[str]:
    widest = len(str(rows.values.max(initial=0))) + 1
    text = np.empty(widest * len(rows.values) + rows.rows, np.uint8)
    size = _write(Ragged(rows.values.astype(np.int32), rows.offsets), paired, text)
    return text[:size].tobytes().decode().split("\n")[:-1]


@lean_kernel
def _read(lines: Ragged, paired: bool, rows: Ragged) -> int:
    """Fill `rows`, and return how many lines came before a wrong one."""
    size = 0
    for line in range(len(lines.offsets) - 1):
        value = digits = dashes = 0
        for position in range(lines.offsets[line], lines.offsets[line + 1] + 1):
            byte = lines.values[position] if position < lines.offsets[line + 1] else _SPACE
            # A dash stands between the numbers of a link, or alone for `UNALIGNED`.
            is_whole = dashes == (digits > 0) if paired else not (dashes and digits)
            if _ZERO <= byte < _ZERO + 10 and digits < _MAX_DIGITS:
                value, digits = 10 * value + byte - _ZERO, digits + 1
            elif byte == _DASH and not dashes and paired == (digits > 0):
                rows.values[size] = value if paired else UNALIGNED
                size, value, digits, dashes = size + 1, 0, 0, 1
            elif byte in (_SPACE, _TAB) and is_whole:
                rows.values[size] = value
                size, value, digits, dashes = size + (digits > 0), 0, 0, 0
            else:
                return line
        rows.offsets[line + 1] = size
    return len(lines.offsets) - 1


def _parse(lines: Sequence[str], *, paired: bool) -> Ragged:
    text = np.frombuffer(bytearray("".join(lines), "ascii", "replace"), np.uint8)
    rows = Ragged(np.empty(len(text) + 1, np.int32), np.zeros(len(lines) + 1, np.int64))
    right = _read(Ragged.from_lengths(text, list(map(len, lines))), paired, rows)
    if right < len(lines):
        expected = "links such as '0-0 1-2'" if paired else "positions such as '0 - 1'"
        raise InputError(f"alignment {right + 1} is {lines[right][:60]!r}; expected {expected}")
    return Ragged(rows.values[: rows.offsets[-1]], rows.offsets)
