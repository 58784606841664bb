from itertools import product

import numpy as np
import pytest

from crowdmt.mt.alignment.hmm import FAR, REACH, WORK_ROWS, posteriors


def by_enumeration(emissions, empty, jumps):
    steps, size = emissions.shape

    def weight(width):
        return jumps[FAR] + (jumps[width + REACH] if abs(width) <= REACH else 0)

    def move(start, end):
        return weight(end - start) / sum(weight(other - start) for other in range(size))

    chances, total = np.zeros((steps, size)), 0
    for path in product(product(range(size), (False, True)), repeat=steps):
        chance, last = weight(size - path[-1][0]), -1
        for step, (position, is_empty) in enumerate(path):
            chance *= (position == last) if is_empty and step else move(last, position)
            chance *= empty[step] if is_empty else emissions[step, position]
            last = position
        total += chance
        for step, (position, is_empty) in enumerate(path):
            chances[step, position] += chance * (not is_empty)
    return chances / total


@pytest.mark.parametrize(("steps", "size"), [(1, 1), (4, 1), (1, 4), (4, 3), (3, REACH + 3)])
def test_posteriors_equal_the_sum_over_all_paths(steps, size):
    draw = np.random.default_rng(0).random
    emissions, empty, jumps = (draw(shape, np.float32) for shape in [(steps, size), steps, FAR + 1])
    work = np.full((WORK_ROWS, max(steps, size) + 2 * REACH), np.nan, np.float32)
    found = np.empty_like(emissions)
    posteriors(emissions, empty, jumps, steps, size, work, found)
    np.testing.assert_allclose(found, by_enumeration(emissions, empty, jumps), rtol=1e-4)
