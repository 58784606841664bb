from unittest.mock import patch

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from crowdmt.selection import ranking
from crowdmt.selection.ranking import CLOSED, Ranking


@given(seed=st.integers(0, 10**6), size=st.integers(0, 60), shortlist=st.integers(1, 8))
def test_best_is_the_earliest_highest_however_priorities_fall(seed, size, shortlist):
    draw = np.random.default_rng(seed)
    true = draw.integers(0, 20, size).astype(float)
    ranked = Ranking(true.copy())
    with patch.object(ranking, "SHORTLIST_SIZE", shortlist):
        for _ in range(size):
            assert ranked.best(true.take) == (true.argmax(), true.max())
            true[true.argmax()] = CLOSED
            true[true > 0] -= draw.random(np.count_nonzero(true > 0)) < 0.3
        assert ranked.best(true.take) is None
