"""One pass of training by agreement (Liang, Taskar and Klein 2006) over a batch.

Each pair in turn takes its own share out of the counts, is aligned in both directions by what the
other pairs say, and puts back the product of the two posteriors. Leaving a pair out stops a rare
word from explaining everything near it, and updating at once converges in a few passes.
"""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import kernel
from crowdmt.mt.alignment.batch import Batch, Grid, Text
from crowdmt.mt.alignment.counts import FULL_LINK, HALF_LINK
from crowdmt.mt.alignment.hmm import REACH, WORK_ROWS, posteriors
from crowdmt.mt.alignment.links import UNALIGNED


class Settings(NamedTuple):
    word_prior: float = 3.0
    stem_prior: float = 3.0
    spelling: float = 1.0
    empty: float = 0.1
    empty_power: float = 1.0
    diagonal: float = 2.0
    link: float = 0.4
    choice: float = 0.3
    one_sided: float = 0.05
    chance: float = 1.0
    flatten: float = 1.0
    diagonal1: float = 0.0
    one_sided1: float = 0.0
    empty1: float = 0.0


_ONE_SIDED = HALF_LINK / FULL_LINK

# Rows of `Direction.terms`, by position.
_WORD_RARITY, _STEM_RARITY, _WORD_SCALE, _STEM_SCALE = range(4)


class Direction(NamedTuple):
    """Room to work out where each token of one side comes from on the other."""

    emissions: Array
    empty: Array
    chances: Array
    terms: Array
    work: Array

    @staticmethod
    def sized(longest: int) -> "Direction":
        shapes = [
            (longest, longest),
            (longest,),
            (longest, longest),
            (4, longest),
            (WORK_ROWS, longest + 2 * REACH),
        ]
        return Direction(*(np.empty(shape, np.float32) for shape in shapes))


@kernel
def sweep(
    batch: Batch,
    reverse: Direction,
    forward: Direction,
    jumps: Array,
    ordered: bool,
    settings: Settings,
) -> None:
    """Without `ordered`, jumps are ignored, as in IBM Model 1."""
    source, target, grid = batch
    for pair in range(len(grid.offsets) - 1):
        height = source.offsets[pair + 1] - source.offsets[pair]
        width = target.offsets[pair + 1] - target.offsets[pair]
        if height * width == 0:
            continue
        _count_shares(source, target, grid, pair, np.float32(-1))
        _prepare(source, pair, reverse, ordered, settings)
        _prepare(target, pair, forward, ordered, settings)
        _emit(
            grid,
            pair,
            height,
            width,
            reverse,
            forward,
            settings.diagonal if ordered else settings.diagonal1,
            settings,
        )
        _infer(reverse, jumps[0], height, width, ordered)
        _infer(forward, jumps[1], width, height, ordered)
        cell = grid.offsets[pair]
        for i in range(height):
            for j in range(width):
                one, other = reverse.chances[i, j], forward.chances[j, i]
                both = one * other
                grid.shares[cell] = both + (
                    settings.one_sided if ordered else settings.one_sided1
                ) * (one + other - 2 * both)
                grid.links[cell] = one + other > 2 * settings.link
                cell += 1
        _count_shares(source, target, grid, pair, np.float32(1))
        if ordered:
            _choose(source, pair, width, reverse.chances, settings)
            _choose(target, pair, height, forward.chances, settings)


@kernel
def _count_shares(source: Text, target: Text, grid: Grid, pair: int, sign: np.float32) -> None:
    cell = grid.offsets[pair]
    for token in range(source.offsets[pair], source.offsets[pair + 1]):
        total = 0.0
        for other in range(target.offsets[pair], target.offsets[pair + 1]):
            share = sign * grid.shares[cell]
            entry = grid.word_pairs[grid.places[cell]]
            entry.count += share
            grid.stem_pairs[entry.stem_pair] += share
            target.linked[target.words[other]] += share
            target.linked[target.stems[other]] += share
            total += share
            cell += 1
        source.linked[source.words[token]] += total
        source.linked[source.stems[token]] += total


@kernel
def _prepare(
    text: Text, pair: int, direction: Direction, ordered: bool, settings: Settings
) -> None:
    for position in range(text.offsets[pair + 1] - text.offsets[pair]):
        token = text.offsets[pair] + position
        word, stem = text.words[token], text.stems[token]
        direction.terms[_WORD_RARITY, position] = text.tokens / text.uses[word]
        direction.terms[_STEM_RARITY, position] = text.tokens / text.uses[stem]
        direction.terms[_WORD_SCALE, position] = 1 / (text.linked[word] + settings.word_prior)
        direction.terms[_STEM_SCALE, position] = 1 / (text.linked[stem] + settings.stem_prior)
        unlinked = (max(text.uses[word] - 1 - text.linked[word], 0.0) + 1) / (text.uses[word] + 2)
        direction.empty[position] = (
            settings.empty * (3 * unlinked) ** settings.empty_power if ordered else settings.empty1
        )


@kernel
def _emit(
    grid: Grid,
    pair: int,
    height: int,
    width: int,
    reverse: Direction,
    forward: Direction,
    pull: float,
    settings: Settings,
) -> None:
    cell = grid.offsets[pair]
    for i in range(height):
        for j in range(width):
            entry = grid.word_pairs[grid.places[cell]]
            words, stems = max(entry.count, 0), max(grid.stem_pairs[entry.stem_pair], 0)
            distance = pull * abs((i + 0.5) / height - (j + 0.5) / width)
            nearness = 1 / (1 + distance * (1 + distance / 2))
            s, t = reverse.terms, forward.terms
            alike = entry.likeness * settings.spelling
            forward.emissions[j, i] = (
                nearness
                * s[_WORD_SCALE, i]
                * (
                    words * t[_WORD_RARITY, j]
                    + settings.word_prior
                    * s[_STEM_SCALE, i]
                    * ((stems + alike) * t[_STEM_RARITY, j] + settings.stem_prior * settings.chance)
                )
            )
            reverse.emissions[i, j] = (
                nearness
                * t[_WORD_SCALE, j]
                * (
                    words * s[_WORD_RARITY, i]
                    + settings.word_prior
                    * t[_STEM_SCALE, j]
                    * ((stems + alike) * s[_STEM_RARITY, i] + settings.stem_prior * settings.chance)
                )
            )
            cell += 1


@kernel
def _infer(direction: Direction, jumps: Array, steps: int, size: int, ordered: bool) -> None:
    emissions, empty, chances, _, work = direction
    if ordered:
        posteriors(emissions, empty, jumps, steps, size, work, chances)
        return
    for step in range(steps):
        total = empty[step] * size
        for position in range(size):
            total += emissions[step, position]
        for position in range(size):
            chances[step, position] = emissions[step, position] / total


@kernel
def _choose(text: Text, pair: int, size: int, chances: Array, settings: Settings) -> None:
    for step in range(text.offsets[pair + 1] - text.offsets[pair]):
        best, choice = settings.choice, UNALIGNED
        for position in range(size):
            if chances[step, position] > best:
                best, choice = chances[step, position], position
        text.choices[text.offsets[pair] + step] = choice
