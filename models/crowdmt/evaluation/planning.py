"""Which translations to have rated next."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from crowdmt.arrays.columns import Array

if TYPE_CHECKING:
    from crowdmt.evaluation.outcome import Outcome

OVERLAP_EVERY = 5
"""One segment in so many gets its second rating early, so that raters can be compared."""
REPLAN_GROWTH, REPLAN_PAGES = 1.1, 10


def contested(outcome: "Outcome", systems: Sequence[str]) -> list[str]:
    """Those of `systems` whose place is still open; none once the ranking is settled."""
    rated = {row.system for row in outcome.systems}
    if not rated >= set(systems) or len(systems) < 2:
        return list(systems)
    pairs = [pair for pair in outcome.unsettled if set(pair) <= set(systems)]
    return [system for system in systems if any(system in pair for pair in pairs)]


def replan_is_due(pages: int, planned_at: int) -> bool:
    """At counts that grow geometrically, since a new plan prices every waiting page again."""
    return pages >= max(planned_at * REPLAN_GROWTH, planned_at + REPLAN_PAGES)


def turns(distinct: Array, rounds: int, seed: int) -> Array:
    """When each page is wanted, lowest first: a row for each segment, a column for each round.

    Segments come in a random order, and each is rated once before the others are rated again,
    since a new segment tells more about a system than a second opinion does. Segments on which
    the systems all agree (`distinct` is 1) cannot tell them apart, and come last.
    """
    count = len(distinct)
    order = np.random.default_rng(seed).permutation(count)
    wanted = order[:, None] + count * np.arange(rounds, dtype=float)
    early = order % OVERLAP_EVERY == 0
    wanted[early, 1:2] = order[early, None] + 0.5
    return np.asarray(wanted + (distinct == 1)[:, None] * count * rounds)
