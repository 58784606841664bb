"""A partial translation, and the score of adding one phrase to it.

Layout: coverage is the first untranslated word, `gap`, and a bit mask of the words from there on.
"""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged, Record
from crowdmt.arrays.kernel import inlined_step, step
from crowdmt.arrays.table import combine, seed
from crowdmt.mt.extraction import ORIENTATIONS, orientation
from crowdmt.mt.features import (
    BEFORE,
    DISTORTION,
    LENGTH_GAP,
    MODELS,
    OPERATION_MODEL,
    SEARCH_FEATURES,
    WORD_MODEL,
)
from crowdmt.mt.kneser_ney import END, Ngrams
from crowdmt.mt.operations import jump_token
from crowdmt.mt.transitions import NAME, STATE_SIZE, follow, name_state

NONE = -1
ROOT = 0
AFTER = BEFORE + ORIENTATIONS
_LENGTH_SLACK = 10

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
        ("surplus", np.float32),  # target words, less those usual for the words covered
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


class Scorer(NamedTuple):
    """The models, and a batch's options with their tokens under each model."""

    models: tuple[Ngrams, Ngrams, Ngrams]
    tokens: tuple[Ragged, Ragged, Ragged]
    cursors: Array
    orientations: Array
    options: Array  # in order of start, length and falling estimate
    weights: Array
    length_ratio: float  # target words for each source word, in the training data


class Pool(NamedTuple):
    hypotheses: Array
    states: Array  # [hypothesis, model]
    cache: Array
    features: Array  # the search features of the latest extension


@inlined_step
def cover(parent: Record, start: int, end: int) -> tuple[int, int]:
    gap = np.int64(parent["gap"])
    mask = parent["mask"] | ((1 << (end - start)) - 1) << (start - gap)
    while mask & 1:
        mask >>= 1
        gap += 1
    return gap, mask  # type: ignore[return-value]


@inlined_step
def plant_root(scorer: Scorer, pool: Pool, start: int) -> None:
    root = pool.hypotheses[ROOT]
    root["score"] = root["surplus"] = root["mask"] = 0
    root["gap"] = root["end"] = root["cursor"] = start
    root["start"] = start - 1
    root["option"] = root["parent"] = root["rival"] = NONE
    for number in range(MODELS):
        model, state = scorer.models[number], pool.states[ROOT, number]
        for length, row in enumerate(model.opening):
            state[length] = row
        name_state(model, state)


@inlined_step
def _score_tokens(
    scorer: Scorer, pool: Pool, index: int, candidate: int, jump: int, is_last: bool
) -> None:
    new = pool.hypotheses[index]
    for number in range(MODELS):
        model, tokens, state = (
            scorer.models[number],
            scorer.tokens[number],
            pool.states[index, number],
        )
        for item in range(STATE_SIZE):
            state[item] = pool.states[new["parent"], number, item]
        first, last = tokens.offsets[candidate], tokens.offsets[candidate + 1]
        jumps = number == OPERATION_MODEL and jump != 0
        total = 0.0
        for position in range(first - jumps, last + is_last):
            token = END
            if position < last:
                token = tokens.values[position] if position >= first else jump_token(jump)
            total += follow(model, number, pool.cache, state, token)
        pool.features[number] = total
        new["signature"] = combine(new["signature"], np.int64(state[NAME]))  # type: ignore[arg-type]


@inlined_step
def _score_order(scorer: Scorer, parent: Record, new: Record, end: int, features: Array) -> None:
    candidate = scorer.options[new["option"]]["candidate"]
    features[DISTORTION] = abs(new["start"] - parent["end"])
    turn = orientation(parent["start"], parent["end"], new["start"], new["end"])
    features[BEFORE + turn] = scorer.orientations[candidate, turn]
    if parent["option"] != NONE:
        earlier = scorer.options[parent["option"]]["candidate"]
        features[AFTER + turn] = scorer.orientations[earlier, ORIENTATIONS + turn]
    if new["gap"] == end:
        turn = orientation(new["start"], new["end"], end, end + 1)
        features[AFTER + turn] += scorer.orientations[candidate, ORIENTATIONS + turn]


@step
def extend(scorer: Scorer, pool: Pool, index: int, start: int, end: int) -> None:
    """Fill in a hypothesis from its parent and option, in the sentence from `start` to `end`."""
    new, features = pool.hypotheses[index], pool.features
    parent, option = pool.hypotheses[new["parent"]], scorer.options[new["option"]]
    candidate = option["candidate"]
    new["start"], new["end"] = option["start"], option["end"]
    gap, mask = cover(parent, option["start"], option["end"])
    new["gap"], new["mask"] = gap, mask
    new["signature"] = combine(combine(seed(gap), mask), np.int64(new["end"]))  # type: ignore[arg-type]
    new["cursor"] = option["start"] + scorer.cursors[candidate, 1]
    for feature in range(SEARCH_FEATURES):
        features[feature] = 0

    jump = option["start"] + scorer.cursors[candidate, 0] - parent["cursor"]
    _score_tokens(scorer, pool, index, candidate, jump, gap == end)
    _score_order(scorer, parent, new, end, features)
    words = scorer.tokens[WORD_MODEL].offsets
    surplus = parent["surplus"] + words[candidate + 1] - words[candidate]
    new["surplus"] = surplus - scorer.length_ratio * (new["end"] - new["start"])
    # These add up to the square of the final surplus, which holds the length in any language.
    usual = scorer.length_ratio * (end - start) + _LENGTH_SLACK
    features[LENGTH_GAP] = (new["surplus"] ** 2 - parent["surplus"] ** 2) / usual

    score = parent["score"] + option["score"]
    for feature in range(SEARCH_FEATURES):
        score += scorer.weights[feature] * features[feature]
    new["score"] = score
    if gap == end:
        new["signature"] = 0
