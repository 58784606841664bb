"""A cache of n-gram model steps, since a search asks for the same few again and again.

Layout: a state is a Kneser-Ney context followed by its longest row, which names the whole context.
The cache is direct-mapped, and lasts for one batch.
"""

import math

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import inlined_step
from crowdmt.arrays.table import ABSENT, combine, seed
from crowdmt.mt.features import MODELS
from crowdmt.mt.kneser_ney import MAX_ORDER, Ngrams, advance

NAME = MAX_ORDER
STATE_SIZE = MAX_ORDER + 1
_ENTRIES_PER_WORD = 512
_MAX_ENTRIES = 1 << 15

_TRANSITION = np.dtype(
    [("key", np.int64), ("log_probability", np.float32), ("state", np.int32, (STATE_SIZE - 1,))]
)


def make_cache(words: int) -> Array:
    return np.zeros(min(_MAX_ENTRIES, 1 << (words * _ENTRIES_PER_WORD).bit_length()), _TRANSITION)


@inlined_step
def name_state(model: Ngrams, state: Array) -> None:
    length = 1
    while length < len(model.opening) and state[length] != ABSENT:
        length += 1
    state[NAME] = state[length - 1]


@inlined_step
def follow(model: Ngrams, number: int, cache: Array, state: Array, token: int) -> float:
    """The log probability of `token` under model `number`, whose state is moved past it."""
    key = combine(seed(state[NAME] * MODELS + number), token)
    entry = cache[key >> 32 & len(cache) - 1]
    # A state's first row is the empty context's, which never changes.
    if entry["key"] == key:
        for index in range(1, STATE_SIZE):
            state[index] = entry["state"][index - 1]
    else:
        entry["key"], entry["log_probability"] = key, math.log(advance(model, state, token))
        name_state(model, state)
        for index in range(1, STATE_SIZE):
            entry["state"][index - 1] = state[index]
    return entry["log_probability"]  # type: ignore[no-any-return]
