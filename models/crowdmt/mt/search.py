"""Beam search over phrase translations (Koehn, 2004), expanded lazily, best estimate first.

Stack k holds hypotheses that cover k source words. An edge joins a hypothesis to a source span,
and offers that span's options in order. Only the `pops` most promising (edge, option) pairs of a
stack are scored in full, as in cube pruning (Huang and Chiang, 2007).

Layout: coverage is the first untranslated word, `gap`, and a bit mask of the words from there on.
A hypothesis that loses a recombination stays in the pool, chained to the winner for n-best lists.
"""

import math
from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.heap import drop_top, push
from crowdmt.arrays.kernel import inlined_step, step
from crowdmt.arrays.table import ABSENT, combine, seed
from crowdmt.mt.extraction import ORIENTATIONS, orientation
from crowdmt.mt.features import BEFORE, DISTORTION, MODELS, OPERATION_MODEL, SEARCH_FEATURES
from crowdmt.mt.kneser_ney import END, Ngrams, advance
from crowdmt.mt.operations import jump_token

NONE = -1
ROOT = 0
AFTER = BEFORE + ORIENTATIONS

OPTION = np.dtype(
    [
        ("start", np.int32),
        ("end", np.int32),
        ("candidate", np.int32),
        ("score", np.float32),  # of the pair and place features
        ("estimate", np.float32),  # with the n-gram models' scores out of context
    ]
)
HYPOTHESIS = np.dtype(
    [
        ("mask", np.int64),
        ("signature", np.int64),  # equal for hypotheses with the same future
        ("score", np.float64),
        ("future", np.float32),
        ("gap", np.int32),
        ("start", np.int32),  # of the last source span
        ("end", np.int32),
        ("cursor", np.int32),  # where the operation model stopped reading
        ("option", np.int32),
        ("parent", np.int32),
        ("rival", np.int32),  # the next hypothesis recombined with this one
    ],
    align=True,
)
EDGE = np.dtype(
    [
        ("base", np.float32),
        ("future", np.float32),
        ("parent", np.int32),
        ("option", np.int32),
        ("last_option", np.int32),
    ]
)


class Scorer(NamedTuple):
    """The models, and a batch's options with their tokens under each model."""

    models: tuple[Ngrams, Ngrams, Ngrams]
    tokens: tuple[Ragged, Ragged, Ragged]
    cursors: Array
    orientations: Array
    options: Array  # in order of start, length and falling estimate
    weights: Array


class Sentence(NamedTuple):
    start: int
    end: int
    first_options: Array  # [position in the batch, length - 1], and one more column for the end
    reach: Array  # by position: while it is a gap, how far other phrases may extend


class Beam(NamedTuple):
    pops: int = 60
    threshold: float = 5.0


class Lattice(NamedTuple):
    """Working memory, which holds the search graph afterwards."""

    hypotheses: Array
    contexts: Array  # [hypothesis, model]
    stacks: Array  # [words covered, rank]: the winners of recombination
    stack_sizes: Array
    futures: Array  # [start, end], counted from the sentence's start
    edges: Array
    heap: Array
    features: Array


@step
def extend(
    scorer: Scorer, hypotheses: Array, contexts: Array, index: int, end: int, features: Array
) -> None:
    """Fill in a hypothesis from its parent and option; `features` gets the step's search part."""
    new = hypotheses[index]
    parent, option = hypotheses[new["parent"]], scorer.options[new["option"]]
    candidate = option["candidate"]
    new["start"], new["end"] = option["start"], option["end"]
    gap, mask = _cover(parent, option["start"], option["end"])
    new["gap"], new["mask"] = gap, mask
    new["cursor"] = option["start"] + scorer.cursors[candidate, 1]
    for feature in range(SEARCH_FEATURES):
        features[feature] = 0

    signature = combine(combine(seed(gap), mask), new["end"])
    jump = option["start"] + scorer.cursors[candidate, 0] - parent["cursor"]
    for number in range(MODELS):
        model, tokens, context = (
            scorer.models[number],
            scorer.tokens[number],
            contexts[index, number],
        )
        for length in range(len(model.opening)):
            context[length] = contexts[new["parent"], number, length]
        first, last = tokens.offsets[candidate], tokens.offsets[candidate + 1]
        jumps = number == OPERATION_MODEL and jump != 0
        probability = 1.0
        for position in range(first - jumps, last + (gap == end)):
            token = END
            if position < last:
                token = tokens.values[position] if position >= first else jump_token(jump)
            probability *= advance(model, context, token)
            if probability < 1e-200:
                features[number] += math.log(probability)
                probability = 1.0
        features[number] += math.log(probability)
        length = 1
        while length < len(model.opening) and context[length] != ABSENT:
            length += 1
        signature = signature * 1_000_003 + context[length - 1]
    new["signature"] = signature if gap < end else 0

    features[DISTORTION] = abs(new["start"] - parent["end"])
    turn = orientation(parent["start"], parent["end"], new["start"], new["end"])
    features[BEFORE + turn] = scorer.orientations[candidate, turn]
    if parent["option"] != NONE:
        earlier = scorer.options[parent["option"]]["candidate"]
        features[AFTER + turn] = scorer.orientations[earlier, ORIENTATIONS + turn]
    if gap == end:
        turn = orientation(new["start"], new["end"], end, end + 1)
        features[AFTER + turn] += scorer.orientations[candidate, ORIENTATIONS + turn]
    new["score"] = parent["score"] + option["score"]
    for feature in range(SEARCH_FEATURES):
        new["score"] += scorer.weights[feature] * features[feature]


@inlined_step
def _cover(parent: Array, start: int, end: int) -> tuple[int, int]:
    gap = np.int64(parent["gap"])
    mask = parent["mask"] | ((1 << (end - start)) - 1) << (start - gap)
    while mask & 1:
        mask >>= 1
        gap += 1
    return gap, mask  # type: ignore[return-value]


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
            parent = lattice.hypotheses[index]
            last_start = max(parent["gap"], sentence.reach[parent["gap"]] - length)
            for start in range(parent["gap"], last_start + 1):
                first = sentence.first_options[start, length - 1]
                last = sentence.first_options[start, length] - 1
                if first > last or parent["mask"] >> (start - parent["gap"]) & (1 << length) - 1:
                    continue
                gap, mask = _cover(parent, start, start + length)
                future = _future(
                    lattice.futures, gap - sentence.start, mask, sentence.end - sentence.start
                )
                # The jump back to the gap is sure to come (Moore and Quirk, 2007).
                if gap < sentence.end:
                    future += scorer.weights[DISTORTION] * abs(start + length - gap)
                base = parent["score"] + scorer.weights[DISTORTION] * abs(start - parent["end"])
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
    new, stack = lattice.hypotheses[index], lattice.stacks[covered]
    new["rival"] = NONE
    for rank in range(lattice.stack_sizes[covered]):
        old = lattice.hypotheses[stack[rank]]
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
        if lattice.hypotheses[index]["score"] + lattice.hypotheses[index]["future"] >= floor:
            lattice.stacks[covered, kept] = index
            kept += 1
    lattice.stack_sizes[covered] = kept


@inlined_step
def _plant(scorer: Scorer, sentence: Sentence, lattice: Lattice) -> None:
    root = lattice.hypotheses[ROOT]
    root["score"] = root["mask"] = 0
    root["gap"] = root["end"] = root["cursor"] = sentence.start
    root["start"] = sentence.start - 1
    root["option"] = root["parent"] = root["rival"] = NONE
    for number in range(MODELS):
        for length, row in enumerate(scorer.models[number].opening):
            lattice.contexts[ROOT, number, length] = row
    lattice.stacks[0, 0], lattice.stack_sizes[0] = ROOT, 1


@step
def search(scorer: Scorer, sentence: Sentence, beam: Beam, lattice: Lattice) -> int:
    """Build the search graph of a sentence, and return its best complete hypothesis."""
    _estimate_futures(scorer.options, sentence, lattice.futures)
    _plant(scorer, sentence, lattice)
    heap, index = lattice.heap, ROOT
    for covered in range(1, sentence.end - sentence.start + 1):
        size = _offer_edges(scorer, sentence, beam, lattice, covered)
        lattice.stack_sizes[covered] = 0
        best = -np.inf
        for _ in range(beam.pops):
            if size == 0:
                break
            number = heap[0]["item"]
            edge = lattice.edges[number]
            size = drop_top(heap, size)
            index += 1
            new = lattice.hypotheses[index]
            new["parent"], new["option"], new["future"] = (
                edge["parent"],
                edge["option"],
                edge["future"],
            )
            extend(
                scorer, lattice.hypotheses, lattice.contexts, index, sentence.end, lattice.features
            )
            best = max(best, new["score"] + new["future"])
            _recombine(lattice, covered, index)
            if edge["option"] < edge["last_option"]:
                edge["option"] += 1
                priority = edge["base"] + scorer.options[edge["option"]]["estimate"]
                size = push(heap, size, priority, number)
        _prune(lattice, covered, best - beam.threshold)
    return lattice.stacks[sentence.end - sentence.start, 0]  # type: ignore[no-any-return]
