"""Today's practice: a system's score is the mean over its segments of their mean ratings."""

import numpy as np
from scipy import sparse

from crowdmt.arrays.columns import Array
from crowdmt.evaluation.ratings import Estimate, Groups, Ratings, ratio


def z_scores(ratings: Ratings) -> Array:
    """Each score in its rater's own standard deviations from their mean, as at WMT."""
    raters = ratings.raters
    centred = raters.centre(ratings.scores)
    deviations = np.sqrt(raters.means(centred**2)) * raters.varies(ratings.scores)
    return ratio(centred, deviations[raters.of])


def average(ratings: Ratings, items: Groups, values: Array) -> Estimate:
    segments, systems = items.within(ratings.segments), items.within(ratings.systems)
    means = items.means(values)
    covariance = products(segments, systems, systems.centre(means) / systems.sums()[systems.of])
    return Estimate(systems.means(means), covariance, means, float(values.std()))


def products(groups: Groups, systems: Groups, values: Array) -> Array:
    """For each pair of systems, the sum over the groups of the product of their values there."""
    table = sparse.csr_array((values, (groups.of, systems.of)), (groups.size, systems.size))
    return np.asarray((table.T @ table).toarray())
