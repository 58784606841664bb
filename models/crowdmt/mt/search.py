"""Beam search over phrase translations (Koehn, 2004), expanded lazily, best estimate first.

Stack k holds hypotheses that cover k source words. An edge joins a hypothesis to a source span,
and offers that span's options in order. Only the `pops` most promising (edge, option) pairs of a
stack are scored in full, as in cube pruning (Huang and Chiang, 2007).

A hypothesis that loses a recombination stays in the pool, chained to the winner for n-best lists.
"""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.heap import drop_top, push
from crowdmt.arrays.kernel import inlined_step, step
from crowdmt.mt.extraction import ORIENTATIONS, orientation
from crowdmt.mt.features import BEFORE, DISTORTION
from crowdmt.mt.hypotheses import AFTER, NONE, ROOT, Pool, Scorer, cover, extend, plant_root

# Guesses at what the models will charge for a jump, and for going back to a gap. They order the
# search and are no part of any score.
_JUMP_COST, _OPEN_GAP_COST = 0.5, 1.8

EDGE = np.dtype(
    [
        ("base", np.float32),
        ("future", np.float32),
        ("parent", np.int32),
        ("option", np.int32),
        ("last_option", np.int32),
    ]
)


class Sentence(NamedTuple):
    start: int
    end: int
    first_options: Array  # [position in the batch, length - 1], and one more column for the end
    reach: Array  # by position: while it is a gap, how far other phrases may extend


class Beam(NamedTuple):
    pops: int = 80
    pops_at_least: int = 20
    pops_per_word: int = 2
    """A longer sentence has more to get wrong, so it gets more pops, up to `pops`."""
    threshold: float = 6.0


class Lattice(NamedTuple):
    """Working memory, which holds the search graph afterwards."""

    pool: Pool
    stacks: Array  # [words covered, rank]: the winners of recombination
    stack_sizes: Array
    futures: Array  # [start, end], counted from the sentence's start
    edges: Array
    heap: Array


@step
def _estimate_futures(options: Array, sentence: Sentence, futures: Array) -> None:
    length, longest = sentence.end - sentence.start, sentence.first_options.shape[1] - 1
    for start in range(length, -1, -1):
        futures[start, start] = 0
        for end in range(start + 1, length + 1):
            futures[start, end] = -np.inf
        firsts = sentence.first_options[sentence.start + start]
        for size in range(1, min(longest, length - start) + 1):
            if firsts[size - 1] < firsts[size]:
                estimate = options[firsts[size - 1]]["estimate"]
                for end in range(start + size, length + 1):
                    futures[start, end] = max(
                        futures[start, end], estimate + futures[start + size, end]
                    )


@inlined_step
def _future(futures: Array, start: int, mask: int, length: int) -> float:
    total, position = 0.0, start
    while mask:
        if mask & 1:
            total += futures[start, position]
            start = position + 1
        mask >>= 1
        position += 1
    return total + futures[start, length]  # type: ignore[no-any-return]


@step
def _offer_edges(
    scorer: Scorer, sentence: Sentence, beam: Beam, lattice: Lattice, covered: int
) -> int:
    """Put on the heap the ways of reaching a stack, and return how many there are."""
    size, best = 0, -np.inf
    for length in range(1, min(covered, sentence.first_options.shape[1] - 1) + 1):
        for rank in range(lattice.stack_sizes[covered - length]):
            index = lattice.stacks[covered - length, rank]
            parent = lattice.pool.hypotheses[index]
            last_start = max(parent["gap"], sentence.reach[parent["gap"]] - length)
            for start in range(parent["gap"], last_start + 1):
                first = sentence.first_options[start, length - 1]
                last = sentence.first_options[start, length] - 1
                if first > last or parent["mask"] >> (start - parent["gap"]) & (1 << length) - 1:
                    continue
                gap, mask = cover(parent, start, start + length)
                future = _future(
                    lattice.futures, gap - sentence.start, mask, sentence.end - sentence.start
                )
                # The jump back to the gap is sure to come (Moore and Quirk, 2007).
                if gap < sentence.end:
                    future += scorer.weights[DISTORTION] * abs(start + length - gap)
                if mask:
                    future -= _OPEN_GAP_COST
                base = parent["score"] + scorer.weights[DISTORTION] * abs(start - parent["end"])
                base -= _JUMP_COST * (start != parent["end"])
                turn = orientation(parent["start"], parent["end"], start, start + length)
                candidate = scorer.options[first]["candidate"]
                base += scorer.weights[BEFORE + turn] * scorer.orientations[candidate, turn]
                if parent["option"] != NONE:
                    earlier = scorer.options[parent["option"]]["candidate"]
                    base += (
                        scorer.weights[AFTER + turn]
                        * scorer.orientations[earlier, ORIENTATIONS + turn]
                    )
                priority = base + future + scorer.options[first]["estimate"]
                if priority >= best - beam.threshold:
                    best = max(best, priority)
                    edge = lattice.edges[size]
                    edge["base"], edge["future"], edge["parent"] = base + future, future, index
                    edge["option"], edge["last_option"] = first, last
                    size = push(lattice.heap, size, priority, size)
    return size


@inlined_step
def _recombine(lattice: Lattice, covered: int, index: int) -> None:
    new, stack = lattice.pool.hypotheses[index], lattice.stacks[covered]
    new["rival"] = NONE
    for rank in range(lattice.stack_sizes[covered]):
        old = lattice.pool.hypotheses[stack[rank]]
        if old["signature"] == new["signature"]:
            if new["score"] > old["score"]:
                new["rival"], stack[rank] = stack[rank], index
            else:
                new["rival"], old["rival"] = old["rival"], index
            return
    stack[lattice.stack_sizes[covered]] = index
    lattice.stack_sizes[covered] += 1


@inlined_step
def _prune(lattice: Lattice, covered: int, floor: float) -> None:
    kept = 0
    for rank in range(lattice.stack_sizes[covered]):
        index = lattice.stacks[covered, rank]
        if (
            lattice.pool.hypotheses[index]["score"] + lattice.pool.hypotheses[index]["future"]
            >= floor
        ):
            lattice.stacks[covered, kept] = index
            kept += 1
    lattice.stack_sizes[covered] = kept


@step
def search(scorer: Scorer, sentence: Sentence, beam: Beam, lattice: Lattice) -> int:
    """Build the search graph of a sentence, and return its best complete hypothesis."""
    _estimate_futures(scorer.options, sentence, lattice.futures)
    plant_root(scorer, lattice.pool, sentence.start)
    lattice.stacks[0, 0], lattice.stack_sizes[0] = ROOT, 1
    heap, index = lattice.heap, ROOT
    pops = min(beam.pops, beam.pops_at_least + beam.pops_per_word * (sentence.end - sentence.start))
    for covered in range(1, sentence.end - sentence.start + 1):
        size = _offer_edges(scorer, sentence, beam, lattice, covered)
        lattice.stack_sizes[covered] = 0
        best = -np.inf
        for _ in range(pops):
            if size == 0:
                break
            number = heap[0]["item"]
            edge = lattice.edges[number]
            size = drop_top(heap, size)
            index += 1
            new = lattice.pool.hypotheses[index]
            new["parent"], new["option"], new["future"] = (
                edge["parent"],
                edge["option"],
                edge["future"],
            )
            extend(scorer, lattice.pool, index, sentence.start, sentence.end)
            best = max(best, new["score"] + new["future"])
            _recombine(lattice, covered, index)
            if edge["option"] < edge["last_option"]:
                edge["option"] += 1
                priority = edge["base"] + scorer.options[edge["option"]]["estimate"]
                size = push(heap, size, priority, number)
        _prune(lattice, covered, best - beam.threshold)
    return lattice.stacks[sentence.end - sentence.start, 0]  # type: ignore[no-any-return]
