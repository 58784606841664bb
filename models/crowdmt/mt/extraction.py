"""Phrase pairs consistent with word links (Och and Ney, 2004), and their orientation."""

from crowdmt.arrays.kernel import inlined_step
from crowdmt.mt.bitext import FIRST, LAST, UNLINKED, Sides, is_unlinked

MONOTONE, SWAP, JUMP_AHEAD, JUMP_BACK = range(4)
ORIENTATIONS = 4


@inlined_step
def linked_span(sides: Sides, start: int, end: int) -> tuple[int, int]:
    """The target start and end that source words are linked to; equal if there are none."""
    first = last = UNLINKED
    for position in range(start, end):
        if not is_unlinked(sides.source, position):
            if first == UNLINKED or sides.source[position, FIRST] < first:
                first = sides.source[position, FIRST]
            last = max(last, sides.source[position, LAST])
    return max(first, 0), last + 1


@inlined_step
def is_consistent(sides: Sides, start: int, end: int, target_start: int, target_end: int) -> bool:
    """Whether no word of the target span is linked outside the source span."""
    target = sides.target
    for position in range(target_start, target_end):
        if not is_unlinked(target, position) and (
            target[position, FIRST] < start or target[position, LAST] >= end
        ):
            return False
    return True


@inlined_step
def orientation(earlier_start: int, earlier_end: int, start: int, end: int) -> int:
    """How a source span lies against the one translated just before it (Tillmann, 2004)."""
    if start == earlier_end:
        return MONOTONE
    if end == earlier_start:
        return SWAP
    return JUMP_AHEAD if start > earlier_end else JUMP_BACK


@inlined_step
def observed_orientation(sides: Sides, start: int, end: int, neighbour: int, after: bool) -> int:
    """The orientation of a source span against the linked target word before or after its own."""
    while is_unlinked(sides.source, start - 1):
        start -= 1
    while is_unlinked(sides.source, end):
        end += 1
    first, last = sides.target[neighbour, FIRST], sides.target[neighbour, LAST]
    if after:
        return orientation(start, end, first, last + 1)
    return orientation(first, last + 1, start, end)
