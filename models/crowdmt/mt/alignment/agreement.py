"""One pass of training by agreement (Liang, Taskar and Klein 2006) over a batch.

Each pair in turn takes its own share out of the counts, is aligned in both directions by what the
other pairs say, and puts back the product of the two posteriors. Leaving a pair out stops a rare
word from explaining everything near it, and updating at once converges in a few passes.
"""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import inlined_step, lean_kernel, step
from crowdmt.mt.alignment.batch import Batch, Grid, Text
from crowdmt.mt.alignment.counts import FULL_LINK, HALF_LINK
from crowdmt.mt.alignment.hmm import REACH, WORK_ROWS, posteriors
from crowdmt.mt.alignment.links import UNALIGNED

_WORD_PRIOR = 30.0  # links a word needs before its own counts weigh as much as its stem's
_STEM_PRIOR = 10.0  # links a stem needs before its counts weigh as much as chance
_EMPTY = 0.3  # the likelihood of the empty word, for a word that is never linked
_LINK_CHANCE = 0.4  # the mean of the two posteriors that makes a link
_CHOICE_CHANCE = 0.3  # the posterior that one direction needs to choose a position
# What a link counts for when one direction alone believes it. More at first, when neither is sure.
_ONE_SIDED, _ONE_SIDED_UNORDERED = HALF_LINK / FULL_LINK, 0.2

_TERMS = _WORD_RARITY, _STEM_RARITY, _WORD_SCALE, _STEM_SCALE = range(4)


class Direction(NamedTuple):
    """Room to work out where on the other side each word of one side comes from."""

    emissions: Array  # by word and position
    chances: Array  # by word and position
    empty: Array  # by word
    terms: Array  # by `_TERMS` and word
    work: Array

    @staticmethod
    def sized(longest: int) -> "Direction":
        square, work = (longest, longest), (WORK_ROWS, longest + 2 * REACH)
        shapes = [square, square, (longest,), (len(_TERMS), longest), work]
        return Direction(*(np.empty(shape, np.float32) for shape in shapes))


@lean_kernel
def sweep(
    batch: Batch, pairs: Array, reverse: Direction, forward: Direction, jumps: Array, ordered: bool
) -> None:
    """Update these pairs' shares, links and choices. Unless `ordered`, as in IBM Model 1."""
    source, target, grid = batch
    one_sided = _ONE_SIDED if ordered else _ONE_SIDED_UNORDERED
    for pair in pairs:
        height = source.offsets[pair + 1] - source.offsets[pair]
        width = target.offsets[pair + 1] - target.offsets[pair]
        if height * width == 0:
            continue
        _count_shares(source, target, grid, pair, np.float32(-1))
        _prepare(source, pair, reverse)
        _prepare(target, pair, forward)
        _emit(grid, pair, height, width, reverse, forward)
        _infer(source, pair, reverse, jumps[0], width, ordered)
        _infer(target, pair, forward, jumps[1], height, ordered)
        cell = grid.offsets[pair]
        for i in range(height):
            for j in range(width):
                one, other = reverse.chances[i, j], forward.chances[j, i]
                both = one * other
                grid.shares[cell] = both + one_sided * (one + other - 2 * both)
                grid.links[cell] = one + other > 2 * _LINK_CHANCE
                cell += 1
        _count_shares(source, target, grid, pair, np.float32(1))


@step
def _count_shares(source: Text, target: Text, grid: Grid, pair: int, sign: np.float32) -> None:
    cell = grid.offsets[pair]
    for token in range(source.offsets[pair], source.offsets[pair + 1]):
        total = 0.0
        for other in range(target.offsets[pair], target.offsets[pair + 1]):
            share = sign * grid.shares[cell]
            entry = grid.word_pairs[grid.places[cell]]
            entry["count"] += share
            grid.stem_pairs[entry["stem_pair"]] += share
            target.linked[target.words[other]] += share
            target.linked[target.stems[other]] += share
            total += share
            cell += 1
        source.linked[source.words[token]] += total
        source.linked[source.stems[token]] += total


@step
def _prepare(text: Text, pair: int, direction: Direction) -> None:
    """Work out what depends on one word alone."""
    for position in range(text.offsets[pair + 1] - text.offsets[pair]):
        token = text.offsets[pair] + position
        word, stem = text.words[token], text.stems[token]
        direction.terms[_WORD_RARITY, position] = text.tokens / text.uses[word]
        direction.terms[_STEM_RARITY, position] = text.tokens / text.uses[stem]
        direction.terms[_WORD_SCALE, position] = 1 / (text.linked[word] + _WORD_PRIOR)
        direction.terms[_STEM_SCALE, position] = 1 / (text.linked[stem] + _STEM_PRIOR)
        unlinked_elsewhere = max(text.uses[word] - 1 - text.linked[word], 0.0)
        direction.empty[position] = _EMPTY * (unlinked_elsewhere + 1) / (text.uses[word] + 2)


@step
def _emit(
    grid: Grid, pair: int, height: int, width: int, reverse: Direction, forward: Direction
) -> None:
    cell = grid.offsets[pair]
    for i in range(height):
        for j in range(width):
            entry = grid.word_pairs[grid.places[cell]]
            words = max(entry["count"], 0)
            # Being spelled the same is worth one link between the stems.
            stems = max(grid.stem_pairs[entry["stem_pair"]], 0) + entry["likeness"]
            off_diagonal = abs((i + 0.5) / height - (j + 0.5) / width)
            nearness = 1 / (1 + off_diagonal * (1 + off_diagonal / 2))
            forward.emissions[j, i] = nearness * _lift(
                words, stems, reverse.terms, i, forward.terms, j
            )
            reverse.emissions[i, j] = nearness * _lift(
                words, stems, forward.terms, j, reverse.terms, i
            )
            cell += 1


@inlined_step
def _lift(words: float, stems: float, given: Array, at: int, made: Array, to: int) -> float:
    """p(made | given) / p(made), by the words' links, then their stems', then chance."""
    by_stem = (stems * made[_STEM_RARITY, to] + _STEM_PRIOR) * given[_STEM_SCALE, at]
    by_word: float = words * made[_WORD_RARITY, to] + _WORD_PRIOR * by_stem
    scale: float = given[_WORD_SCALE, at]
    return by_word * scale


@step
def _infer(
    text: Text, pair: int, direction: Direction, jumps: Array, size: int, ordered: bool
) -> None:
    emissions, chances, empty, _, work = direction
    words = text.offsets[pair + 1] - text.offsets[pair]
    if not ordered:
        for word in range(words):
            total = 0.0
            for position in range(size):
                total += emissions[word, position]
            for position in range(size):
                chances[word, position] = emissions[word, position] / total
        return
    posteriors(emissions, empty, jumps, words, size, work, chances)
    for word in range(words):
        best, choice = _CHOICE_CHANCE, UNALIGNED
        for position in range(size):
            if chances[word, position] > best:
                best, choice = chances[word, position], position
        text.choices[text.offsets[pair] + word] = choice
