"""A working copy of just the counts that some pairs touch, laid out for repeated passes.

A cell is one source token with one target token of the same pair. Each cell knows its place in
the copied counts, so the model's hash table is read once, and is never written.
"""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import inlined_step, lean_kernel
from crowdmt.arrays.table import count_of
from crowdmt.mt.alignment.counts import FULL_LINK, LinkCounts, Side, link_key, weighted_links
from crowdmt.mt.alignment.lexicon import SKETCH_WORDS, Lexicon
from crowdmt.mt.alignment.links import UNALIGNED, row_numbers

WORD_PAIR = np.dtype([("count", np.float32), ("likeness", np.float32), ("stem_pair", np.int32)])
_CHANCE_LIKENESS = 0.25


class Text(NamedTuple):
    """One language's half of the batch. Words and stems are numbered afresh, as its units."""

    offsets: Array  # by pair: its first token
    words: Array  # by token
    stems: Array  # by token
    choices: Array  # by token
    ids: Array  # by unit: its id in the lexicon
    sketches: Array  # by unit
    uses: Array  # by unit
    linked: Array  # by unit
    tokens: float  # in the model and the batch together


class Grid(NamedTuple):
    """The cells of all pairs, each pair's by source position and then target position."""

    offsets: Array  # by pair: its first cell
    places: Array  # by cell: its row in `word_pairs`
    shares: Array  # by cell: what it now adds to the counts
    links: Array  # by cell: whether it is a link
    word_pairs: Array  # of `WORD_PAIR`
    stem_pairs: Array  # counts


class Batch(NamedTuple):
    source: Text
    target: Text
    grid: Grid

    def counts(self) -> tuple[Array, ...]:
        """All that a pass changes, apart from what belongs to one pair."""
        source, target, grid = self
        return source.linked, target.linked, grid.word_pairs["count"], grid.stem_pairs

    def with_own_counts(self) -> "Batch":
        source, target, grid = self
        return Batch(
            source._replace(linked=source.linked.copy()),
            target._replace(linked=target.linked.copy()),
            grid._replace(word_pairs=grid.word_pairs.copy(), stem_pairs=grid.stem_pairs.copy()),
        )


def gather(counts: LinkCounts, source: Side, target: Side, counted: Array) -> Batch:
    """Pairs that are `counted` already have their links taken out, so that all start afresh."""
    source_text, target_text = (
        _text(lexicon, side, counted, tokens)
        for lexicon, side, tokens in zip(
            counts.lexicons, (source, target), counts.tokens.tolist(), strict=True
        )
    )
    widths = target.words.lengths()
    offsets = np.concatenate(([0], np.cumsum(source.words.lengths() * widths)))
    cells = offsets[-1]
    # There are at most as many word pairs as cells, and memory that is never touched is free.
    grid = Grid(
        offsets,
        np.empty(cells, np.int32),
        np.zeros(cells, np.float32),
        np.zeros(cells, np.bool_),
        np.empty(cells, WORD_PAIR),
        np.empty(cells, np.float32),
    )
    pairs = row_numbers(source.words)
    positions = np.arange(len(pairs)) - source.words.offsets[pairs]
    first_cells = offsets[pairs] + positions * widths[pairs]
    order = np.lexsort((source_text.words, source_text.stems))
    latest = np.full(len(target_text.ids), -1, np.int64)
    word_pairs, stem_pairs = _place_cells(
        source_text, target_text, grid, order, pairs, first_cells, latest, counts.links.slots
    )
    grid = grid._replace(
        word_pairs=grid.word_pairs[:word_pairs], stem_pairs=grid.stem_pairs[:stem_pairs]
    )
    if counted.any():
        sources, targets, weights = weighted_links(source, target)
        places = grid.places[first_cells[sources] + targets - target.words.offsets[pairs[sources]]]
        shares = (weights / FULL_LINK).astype(np.float32)
        np.subtract.at(grid.word_pairs["count"], places, shares)
        np.subtract.at(grid.stem_pairs, grid.word_pairs["stem_pair"][places], shares)
        for text, tokens in ((source_text, sources), (target_text, targets)):
            for units in (text.words, text.stems):
                np.subtract.at(text.linked, units[tokens], weights / FULL_LINK)
    return Batch(source_text, target_text, grid)


def _text(lexicon: Lexicon, side: Side, counted: Array, known_tokens: int) -> Text:
    distinct, places = np.unique(side.words.values, return_inverse=True)
    stem_ids, stem_places = np.unique(lexicon.stems.view[distinct], return_inverse=True)
    ids = np.concatenate((distinct, stem_ids)).astype(np.int64)
    units = np.stack((places, len(distinct) + stem_places[places])).astype(np.int32)
    new = units[:, np.repeat(~counted, side.words.lengths())]
    uses = lexicon.uses.view[ids] + np.bincount(new.ravel(), minlength=len(ids))
    return Text(
        side.words.offsets,
        units[0],
        units[1],
        np.full_like(side.choices, UNALIGNED),
        ids,
        lexicon.sketches_of(distinct),
        uses.astype(np.float64),
        lexicon.linked.view[ids] / FULL_LINK,
        float(known_tokens + new.shape[1]),
    )


@lean_kernel
def _place_cells(
    source: Text,
    target: Text,
    grid: Grid,
    order: Array,
    pairs: Array,
    first_cells: Array,
    latest: Array,
    slots: Array,
) -> tuple[int, int]:
    """Source tokens come in `order` of stem and word, so each one's pairs are numbered in a run.

    `latest` has the last pair made for each target unit: it is the right one if it is in the run.
    Returns how many word pairs and stem pairs there are.
    """
    word = stem = -1
    word_pairs = stem_pairs = word_run = stem_run = 0
    for token in order:
        if source.words[token] != word:
            word, word_run = source.words[token], word_pairs
        if source.stems[token] != stem:
            stem, stem_run = source.stems[token], stem_pairs
        cell = first_cells[token]
        for other in range(target.offsets[pairs[token]], target.offsets[pairs[token] + 1]):
            other_word, other_stem = target.words[other], target.stems[other]
            if latest[other_stem] < stem_run:
                key = link_key(source.ids[stem], target.ids[other_stem])
                grid.stem_pairs[stem_pairs] = count_of(slots, key) / FULL_LINK
                latest[other_stem] = stem_pairs
                stem_pairs += 1
            if latest[other_word] < word_run:
                entry = grid.word_pairs[word_pairs]
                key = link_key(source.ids[word], target.ids[other_word])
                entry["count"] = count_of(slots, key) / FULL_LINK
                entry["likeness"] = _likeness(source.sketches, word, target.sketches, other_word)
                entry["stem_pair"] = latest[other_stem]
                latest[other_word] = word_pairs
                word_pairs += 1
            grid.places[cell] = latest[other_word]
            cell += 1
    return word_pairs, stem_pairs


@inlined_step
def _likeness(sketches: Array, word: int, other_sketches: Array, other: int) -> float:
    """From 0 to 1, by Dice's coefficient of the two words' letter pairs."""
    shared = total = 0
    for part in range(SKETCH_WORDS):
        shared += _bits(sketches[word, part] & other_sketches[other, part])
        total += _bits(sketches[word, part]) + _bits(other_sketches[other, part])
    return max(0.0, (2 * shared / total - _CHANCE_LIKENESS) / (1 - _CHANCE_LIKENESS)) ** 2


@inlined_step
def _bits(value: np.uint64) -> int:
    count = 0
    while value:  # the compiler knows this loop as one instruction
        value &= value - np.uint64(1)
        count += 1
    return count
