"""Aligning many pairs jointly: how they are grouped, and which passes each group gets."""

from functools import partial

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.threads import side_by_side
from crowdmt.mt.alignment.agreement import Direction, sweep
from crowdmt.mt.alignment.batch import Batch, gather
from crowdmt.mt.alignment.counts import LinkCounts, Side
from crowdmt.mt.alignment.hmm import FAR, count_jumps, jump_weights
from crowdmt.mt.alignment.links import Alignments, links_of

GROUP_CELLS = 32_000_000
"""Bounds the working memory, at up to 45 bytes a cell."""
_CELLS_WORTH_HALVING = 4_000_000
# Whether each pass uses word order. More passes than these raise the error rate.
_PASSES = (False, True, True)
_PASSES_ALONE = (True,)  # with its own share left out, a lone pair has nothing new to see


def align(counts: LinkCounts, source: Side, target: Side, counted: Array) -> Alignments:
    """Align pairs under `counts` and each other. `counted` marks those that `counts` holds."""
    cells = np.cumsum(source.words.lengths() * target.words.lengths())
    if not len(cells) or cells[-1] <= GROUP_CELLS:
        return _align_group(counts, source, target, counted)
    group_count = -(-cells[-1] // GROUP_CELLS)
    cuts = np.searchsorted(cells, np.arange(1, group_count) * cells[-1] // group_count)
    groups = [
        _align_group(counts, source.take(rows), target.take(rows), counted[rows])
        for rows in np.split(np.arange(len(cells)), cuts)
    ]
    return Alignments(*map(_concatenate, zip(*groups, strict=True)))


def _align_group(counts: LinkCounts, source: Side, target: Side, counted: Array) -> Alignments:
    batch = gather(counts, source, target, counted)
    longest = max(side.words.lengths().max(initial=0) for side in (source, target))
    other_jumps = counts.jumps - _jumps(
        [(side.choices, side.words.offsets) for side in (source, target)]
    )
    for ordered in _PASSES if len(counted) > 1 else _PASSES_ALONE:
        jumps = other_jumps + _jumps([(text.choices, text.offsets) for text in batch[:2]])
        _take_pass(batch, longest, np.stack([jump_weights(row) for row in jumps]), ordered)

    cells = np.flatnonzero(batch.grid.links)
    pairs = np.searchsorted(batch.grid.offsets, cells, side="right") - 1
    positions = np.divmod(cells - batch.grid.offsets[pairs], target.words.lengths()[pairs])
    return Alignments(
        links_of(pairs, *positions, len(counted)),
        Ragged(batch.target.choices, batch.target.offsets),
        Ragged(batch.source.choices, batch.source.offsets),
    )


def _take_pass(batch: Batch, longest: int, jumps: Array, ordered: bool) -> None:
    """A large batch goes in two halves at once, which see each other's changes afterwards."""

    def sweep_part(part: Batch, pairs: Array) -> None:
        sweep(part, pairs, Direction.sized(longest), Direction.sized(longest), jumps, ordered)

    offsets = batch.grid.offsets
    pairs = np.arange(len(offsets) - 1)
    if offsets[-1] < _CELLS_WORTH_HALVING:
        sweep_part(batch, pairs)
        return
    other, before = batch.with_own_counts(), [counts.copy() for counts in batch.counts()]
    first, second = np.split(pairs, [np.searchsorted(offsets, offsets[-1] // 2)])
    side_by_side(len(pairs), partial(sweep_part, batch, first), partial(sweep_part, other, second))
    for counts, theirs, old in zip(batch.counts(), other.counts(), before, strict=True):
        theirs -= old
        counts += theirs


def _jumps(sides: list[tuple[Array, Array]]) -> Array:
    counts = np.zeros((len(sides), FAR + 1), np.int64)
    for (choices, offsets), row in zip(sides, counts, strict=True):
        count_jumps(choices, offsets, 1, row)
    return counts


def _concatenate(parts: tuple[Ragged, ...]) -> Ragged:
    values = np.concatenate([part.values for part in parts])
    return Ragged.from_lengths(values, np.concatenate([part.lengths() for part in parts]))
