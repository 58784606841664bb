"""Agreement with professionals, as in Goto, Lin and Ishida (2014)."""

from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.evaluation.outcome import Outcome
from crowdmt.evaluation.ratings import Groups
from crowdmt.evaluation.results import Agreement


def correlation(first: Sequence[float] | Array, second: Sequence[float] | Array) -> float | None:
    """Pearson's r, or None if either side is constant."""
    whole = Groups(np.zeros(len(first), np.int64), 1)
    return _mean(whole.correlations(np.asarray(first, float), np.asarray(second, float)))


def compare(
    outcome: Outcome,
    rows: Iterable[tuple[str, str, float]],
    scale: tuple[float, float] | None = None,
) -> Agreement:
    """Each row is a segment's id, a system and an expert's score; several experts are averaged.

    The experts are taken to have used the crowd's `scale` (by default, the range of its ratings)
    if all their scores lie within it.
    """
    from scipy.stats import kendalltau

    given: dict[tuple[str, str], list[float]] = {}
    for segment_id, system, score in rows:
        given.setdefault((segment_id, system), []).append(score)
    experts = {item: fmean(scores) for item, scores in given.items()}
    lowest, highest = scale or outcome.scale
    same_scale = outcome.method != "z" and all(lowest <= s <= highest for s in experts.values())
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
            [row.score for row in systems], [fmean(by_system[s.system]) for s in systems]
        ),
        translation_kendall=float(kendalltau(ours, theirs).statistic) if comparable else None,
    )


def _mean(values: Array) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None
