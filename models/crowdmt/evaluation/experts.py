"""Agreement with professionals, as in Goto, Lin and Ishida (2014)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.evaluation.outcome import Outcome
from crowdmt.evaluation.ratings import Groups


@dataclass(frozen=True)
class Agreement:
    """A measure is None where it is undefined, as a correlation with constant scores is."""

    translations: int
    """How many translations both the crowd and the experts scored."""
    systems: int
    translation_error: float | None
    """The mean absolute error. None if the experts used another scale."""
    sentence_correlation: float | None
    """Pearson's r across each sentence's translations, averaged over the sentences."""
    system_correlation: float | None
    translation_kendall: float | None
    """Kendall's tau-b over all translations."""


def correlation(first: Sequence[float] | Array, second: Sequence[float] | Array) -> float | None:
    """Pearson's r, or None if either side is constant."""
    whole = Groups(np.zeros(len(first), np.int64), 1)
    return _mean(whole.correlations(np.asarray(first, float), np.asarray(second, float)))


def compare(
    outcome: Outcome, experts: Mapping[tuple[str, str], float], same_scale: bool
) -> Agreement:
    """`experts` maps a segment's id and a system to a score."""
    from scipy.stats import kendalltau

    shared = [row for row in outcome.segments if (row.segment_id, row.system) in experts]
    ours = np.array([row.score for row in shared])
    theirs = np.array([experts[row.segment_id, row.system] for row in shared])
    ids, sentences = np.unique([row.segment_id for row in shared], return_inverse=True)
    by_system: dict[str, list[float]] = {}
    for (_, system), score in experts.items():
        by_system.setdefault(system, []).append(score)
    systems = [row for row in outcome.systems if row.system in by_system]
    comparable = correlation(ours, theirs) is not None
    return Agreement(
        translations=len(shared),
        systems=len(systems),
        translation_error=_mean(abs(ours - theirs)) if same_scale else None,
        sentence_correlation=_mean(Groups(sentences, len(ids)).correlations(ours, theirs)),
        system_correlation=correlation(
            [row.score for row in systems], [float(np.mean(by_system[s.system])) for s in systems]
        ),
        translation_kendall=float(kendalltau(ours, theirs).statistic) if comparable else None,
    )


def _mean(values: Array) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None
