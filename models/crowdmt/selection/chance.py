"""Random choice: the baseline, and the fair way to draw a test set."""

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import lean_kernel
from crowdmt.arrays.table import combine
from crowdmt.selection.strategy import Strategy

_LARGEST_KEY = 2**63 - 1


@lean_kernel
def _priorities(seed: int, candidates: Array, priorities: Array) -> None:
    for index in range(len(candidates)):
        priorities[index] = abs(combine(combine(0, seed), candidates[index]) / _LARGEST_KEY)


class Chance(Strategy):
    """Each sentence's lot depends only on the seed and its number."""

    def priorities(self, candidates: Array) -> Array:
        priorities = np.empty(len(candidates))
        _priorities(self.seed % _LARGEST_KEY, candidates, priorities)
        return priorities

    def reason(self, sentence: int, text: str) -> str:
        return "drawn at random"
