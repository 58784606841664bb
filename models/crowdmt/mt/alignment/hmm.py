"""Where each word comes from, under one direction's hidden Markov model.

The model is that of Vogel, Ney and Tillmann (1996), with the empty word of Och and Ney (2003),
which remembers the last position. Jumps beyond `REACH` share one weight, so a pair costs time in
proportion to its grid and not to the cube of its length.
"""

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import inlined_step, lean_kernel, step
from crowdmt.mt.alignment.links import UNALIGNED

REACH = 7
NEAR_JUMPS = 2 * REACH + 1
FAR = NEAR_JUMPS
"""Jump counts are indexed by width plus `REACH`; all wider jumps are counted at `FAR`."""

WORK_ROWS = 5
_PRIOR_JUMPS = 30.0
# Before anything is counted: mostly one step forward, and ever less for longer jumps.
_PRIOR = np.append(0.55 ** np.abs(np.arange(-REACH, REACH + 1) - 1.0), 0.2)
_PRIOR[REACH + 1] *= 2
_FAR_POSITIONS = 20  # about how many positions share the far jumps' count
_FLATTENING = 0.7  # counts of best paths are sharper than the truth


def jump_weights(counts: Array) -> Array:
    """The weight of each near jump above that of a far one, and then the far one's."""
    weights = counts + _PRIOR * (_PRIOR_JUMPS / _PRIOR.sum())
    weights[FAR] /= _FAR_POSITIONS
    weights = (weights / weights.sum()) ** _FLATTENING
    weights[:FAR] = np.maximum(weights[:FAR] - weights[FAR], 0)
    return np.asarray(weights, np.float32)


@lean_kernel
def count_jumps(choices: Array, offsets: Array, sign: int, counts: Array) -> None:
    for row in range(len(offsets) - 1):
        last = -1
        for token in range(offsets[row], offsets[row + 1]):
            if choices[token] != UNALIGNED:
                width = choices[token] - last
                counts[width + REACH if abs(width) <= REACH else FAR] += sign
                last = choices[token]


@inlined_step
def _spread(work: Array, source: int, result: int, size: int, jumps: Array, sign: int) -> None:
    """Carry the mass in one row of `work` along every jump, or against it, into another."""
    far = np.float32(0)
    for position in range(size):
        far += work[source, np.uint64(position + REACH)]
    far *= jumps[FAR]
    for position in range(size):
        mass = far
        for jump in range(NEAR_JUMPS):
            origin = position + REACH - sign * (jump - REACH)
            mass += jumps[jump] * work[source, np.uint64(origin)]
        work[result, position] = mass


@step
def posteriors(
    emissions: Array, empty: Array, jumps: Array, words: int, size: int, work: Array, out: Array
) -> None:
    """Forward-backward over `words` words that each come from one of `size` positions, or none.

    `emissions[word, position]` and `empty[word]` are the likelihoods. The chance of each position
    is left in `out[word, position]`. `work` has `WORK_ROWS` rows of `size + 2 * REACH` or more.
    """
    padded, spread, leaving, state, scales = range(WORK_ROWS)
    for position in range(size + 2 * REACH):
        work[padded, position] = REACH <= position < size + REACH
    _spread(work, padded, leaving, size, jumps, -1)
    total = np.float32(0)
    for position in range(size):
        work[leaving, position] = 1 / work[leaving, position]
        work[state, position] = jumps[FAR] + (
            jumps[position + 1 + REACH] if position < REACH else 0
        )
        total += work[state, position]
    for position in range(size):
        work[spread, position] = work[state, position] / total
        work[state, position] = work[spread, position]

    for word in range(words):
        if word:
            for position in range(size):
                work[padded, position + REACH] = work[state, position] * work[leaving, position]
            _spread(work, padded, spread, size, jumps, 1)
        total = np.float32(0)
        for position in range(size):
            out[word, position] = work[spread, position] * emissions[word, position]
            work[state, position] = out[word, position] + work[state, position] * empty[word]
            total += work[state, position]
        scale = work[scales, word] = np.float32(1) / total
        for position in range(size):
            work[state, position] *= scale

    # The sentence ends with a jump to just past its last position.
    total = np.float32(0)
    for position in range(size):
        width = size - position
        ending = jumps[FAR] + (jumps[width + REACH] if width <= REACH else np.float32(0))
        total += ending * work[state, position]
        work[state, position] = ending
    carried = np.float32(1) / total
    for word in range(words - 1, -1, -1):
        carried *= work[scales, word]
        for position in range(size):
            work[state, position] *= carried
            out[word, position] *= work[state, position]
            work[padded, position + REACH] = work[state, position] * emissions[word, position]
        _spread(work, padded, spread, size, jumps, -1)
        for position in range(size):
            work[state, position] *= empty[word]
            work[state, position] += work[spread, position] * work[leaving, position]
        carried = np.float32(1)
