"""Which systems can be told apart, at an error rate that holds however often one looks."""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.evaluation.ratings import Estimate

ERROR_RATE = 0.05
"""The chance that any verdict on any pair of systems is ever wrong."""
TIE_MARGIN = 0.2
"""Systems are tied once they are surely this close, in standard deviations of a rating."""
MIXTURE_PRECISION = 16.0
"""The test is keenest for differences of a quarter of a standard deviation."""
NORMAL_95 = 1.96


class Ranking(NamedTuple):
    """Each array has an entry, or a row and a column, for each system."""

    beats: Array
    unsettled: Array
    """Pairs that are neither told apart nor tied."""
    clusters: Array
    """From 1. Every system of a cluster beats every system of the later ones."""
    radii: Array
    """Half the width of a 95% interval, at one look, for the distance from the systems' mean."""


def rank(estimate: Estimate, segments: Array) -> Ranking:
    """`segments` says on how many segments each system was rated."""
    count = len(segments)
    fewest = np.minimum.outer(segments, segments).clip(1)
    variances = estimate.covariance.diagonal()
    apart = (np.add.outer(variances, variances) - 2 * estimate.covariance).clip(0)
    # As if one segment more had shown a wide gap: a short run of equal ratings proves little.
    errors = np.sqrt(apart * fewest / (fewest - 1).clip(1) + (2 * estimate.spread / fewest) ** 2)
    widths = critical_value(fewest, ERROR_RATE / max(count * (count - 1) // 2, 1))
    bounded = np.isfinite(widths) & (estimate.spread > 0)
    radii = np.where(bounded, widths, 0) * errors
    differences = np.subtract.outer(estimate.systems, estimate.systems)
    beats = bounded & (differences > radii)
    tied = bounded & (abs(differences) + radii < TIE_MARGIN * estimate.spread)
    unsettled = ~(beats | beats.T | tied | np.eye(count, dtype=bool))

    from_mean = variances - 2 * estimate.covariance.mean(axis=1) + estimate.covariance.mean()
    own = (from_mean if count > 1 else variances).clip(0) + (
        estimate.spread / segments.clip(1)
    ) ** 2
    return Ranking(beats, unsettled, _clusters(estimate.systems, beats), NORMAL_95 * np.sqrt(own))


def critical_value(samples: Array, error_rate: float) -> Array:
    """The t statistic that a true hypothesis ever reaches with a chance of `error_rate`.

    It inverts the Gaussian mixture martingale of Wang and Ramdas, "Anytime-valid t-tests and
    confidence sequences for Gaussian means with unknown variance" (2023). It is infinite while
    there are too few samples for any verdict.
    """
    total = samples + MIXTURE_PRECISION
    explained = (1 - (error_rate**2 * MIXTURE_PRECISION / total) ** (1 / samples)) * total / samples
    possible = explained < 1
    odds = explained / np.where(possible, 1 - explained, 1)
    return np.where(possible, np.sqrt((samples - 1) * odds), np.inf)


def _clusters(scores: Array, beats: Array) -> Array:
    order = np.argsort(-scores, kind="stable")
    ordered = beats[np.ix_(order, order)]
    starts = [ordered[:place, place:].all() for place in range(len(order))]
    clusters = np.zeros(len(order), np.int64)
    clusters[order] = np.cumsum(starts)
    return clusters
