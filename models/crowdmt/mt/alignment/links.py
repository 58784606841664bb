"""Word alignments as arrays, and as the plain text in which they are stored."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.errors import InputError

UNALIGNED = -1
_UNALIGNED_TEXT = "-"
_POSITIONS = 1 << 32
_LINKS = re.compile(r"[ \t]*+(?:[0-9]{1,9}+-[0-9]{1,9}+(?:[ \t]++|$))*+")
_CHOICES = re.compile(r"(?:(?:[0-9]{1,9}+|-)(?: |$))*+")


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
            _format(self.forward, _format_choice),
            _format(self.reverse, _format_choice),
        )

    @staticmethod
    def from_lines(
        links: Sequence[str], forward: Sequence[str], reverse: Sequence[str]
    ) -> "Alignments":
        return Alignments(parse_links(links), _parse_choices(forward), _parse_choices(reverse))


def format_links(links: Ragged) -> list[str]:
    packed = links.values[::2].astype(np.int64) * _POSITIONS + links.values[1::2]
    return _format(
        Ragged(packed, links.offsets // 2), lambda link: "{}-{}".format(*divmod(link, _POSITIONS))
    )


def parse_links(lines: Sequence[str]) -> Ragged:
    _check(lines, _LINKS, "links such as '0-0 1-2'")
    numbers = _integers(" ".join(lines).replace("-", " "))
    return Ragged.from_lengths(numbers, [2 * line.count("-") for line in lines])


def links_of(rows: Array, sources: Array, targets: Array, row_count: int) -> Ragged:
    """Rows of links, from the row and the two positions of each link, sorted by row."""
    values = np.stack((sources, targets), axis=1).astype(np.int32).ravel()
    return Ragged.from_lengths(values, 2 * np.bincount(rows, minlength=row_count))


def row_numbers(rows: Ragged) -> Array:
    """The row that each value is in."""
    return np.repeat(np.arange(rows.rows), rows.lengths())


def _format_choice(choice: int) -> str:
    return _UNALIGNED_TEXT if choice == UNALIGNED else str(choice)


def _parse_choices(lines: Sequence[str]) -> Ragged:
    _check(lines, _CHOICES, "positions such as '0 - 1'")
    numbers = _integers(" ".join(lines).replace(_UNALIGNED_TEXT, str(UNALIGNED)))
    return Ragged.from_lengths(numbers, [line.rstrip().count(" ") + bool(line) for line in lines])


def _format(rows: Ragged, write: Callable[[int], str]) -> list[str]:
    values = np.unique(rows.values)
    written = np.array([*(f"{write(value)} " for value in values.tolist()), "\n"], np.bytes_)
    places = np.insert(np.searchsorted(values, rows.values), rows.offsets[1:], len(values))
    # Items of a bytes array are padded with NULs.
    text = written[places].tobytes().replace(b"\0", b"").replace(b" \n", b"\n")
    return text.decode().split("\n")[:-1]


def _integers(text: str) -> Array:
    return np.fromstring(text.strip(), np.int32, sep=" ")


def _check(lines: Sequence[str], pattern: re.Pattern[str], expected: str) -> None:
    for number, line in enumerate(lines, 1):
        if not pattern.fullmatch(line):
            raise InputError(f"alignment {number} is {line[:60]!r}; expected {expected}")
