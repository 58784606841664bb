"""The rater model.

    percentile among the rater's own ratings = rater + segment + page + system + item + noise

Percentiles undo each rater's use of the scale. The rater term then restores what percentiles lose,
which is that some raters were shown better translations than others; the segment term does the
same for systems. A page is one rater's ratings of one segment, which rise and fall together. Noisy
raters weigh less. The terms are fitted by ridge regression, so each is drawn towards zero while it
has few ratings.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from crowdmt.arrays.columns import Array
from crowdmt.evaluation.baselines import products
from crowdmt.evaluation.ratings import Estimate, Groups, Ratings

# How many ratings of exactly zero each term starts with.
RATER_PRIOR, SEGMENT_PRIOR, PAGE_PRIOR, SYSTEM_PRIOR, ITEM_PRIOR = 5.0, 2.0, 2.0, 0.5, 4.0
CROWD_PRIOR = 1.0
"""How many ratings' worth of the whole crowd's use of the scale each rater starts with."""
TOLERANCE = 1e-6


def percentiles(ratings: Ratings) -> Array:
    """From -0.5 to 0.5; equal scores share the middle of their range."""
    values, levels = np.unique(ratings.scores, return_inverse=True)
    crowd = Groups(levels, len(values))
    own = ratings.raters.crossed(crowd)
    given = ratings.raters.sums()
    earlier_raters = (given.cumsum() - given)[ratings.raters.of]
    own_below = _midpoints(own) - earlier_raters
    crowd_below = CROWD_PRIOR * _midpoints(crowd) / len(levels)
    return np.asarray((own_below + crowd_below) / (given[ratings.raters.of] + CROWD_PRIOR) - 0.5)


def _midpoints(groups: Groups) -> Array:
    sizes = groups.sums()
    return np.asarray((sizes.cumsum() - sizes / 2)[groups.of])


def fit(ratings: Ratings, items: Groups, pages: Groups, values: Array, weights: Array) -> Estimate:
    """Fit percentiles, and give the result on the ratings' own scale."""
    values = values - np.average(values, weights=weights)
    terms = [
        (ratings.raters, RATER_PRIOR),
        (ratings.segments, SEGMENT_PRIOR),
        (pages, PAGE_PRIOR),
        (ratings.systems, SYSTEM_PRIOR),
        (items, ITEM_PRIOR),
    ]
    _, segment, _, system, item = _ridge(terms, values, weights)
    segments, systems = items.within(ratings.segments), items.within(ratings.systems)
    fitted = segment[segments.of] + system[systems.of] + item
    # A sandwich estimate with segments as clusters, so it holds where the priors are wrong. At the
    # optimum an item's weighted residuals add up to its term times its prior.
    inverse = np.linalg.inv(_information(ratings, items, pages, weights))
    covariance = inverse @ products(segments, systems, ITEM_PRIOR * item) @ inverse
    centre = float(np.average(ratings.scores, weights=weights))
    slope = _slope(ratings.scores - centre, values, np.concatenate((fitted, system)))
    return Estimate(
        centre + slope * system,
        slope**2 * covariance,
        centre + slope * fitted,
        slope * float(values.std()),
    )


def _ridge(terms: list[tuple[Groups, float]], values: Array, weights: Array) -> list[Array]:
    starts = np.cumsum([0, *(groups.size for groups, _ in terms)])
    columns = np.stack([groups.of for groups, _ in terms], axis=1) + starts[:-1]
    rows = np.arange(len(values) + 1) * len(terms)
    design = sparse.csr_array(
        (np.ones(columns.size), columns.ravel(), rows), (len(values), starts[-1])
    )
    across = design.T
    priors = np.concatenate([np.full(groups.size, prior) for groups, prior in terms])
    normal = LinearOperator(
        (len(priors), len(priors)),
        lambda effects: across @ (weights * (design @ effects)) + priors * effects,
        dtype=float,
    )
    scaling = sparse.diags_array(1 / (across @ weights + priors))
    effects, _ = cg(normal, across @ (weights * values), M=scaling, rtol=TOLERANCE)
    return np.split(effects, starts[1:-1])


def _information(ratings: Ratings, items: Groups, pages: Groups, weights: Array) -> Array:
    """What the ratings tell of the system terms, once items, pages and segments have their share.

    It is exact for one rating of each item, but for the rater terms.
    """
    precisions = weights * ITEM_PRIOR / (items.sums(weights) + ITEM_PRIOR)[items.of]
    information = np.diag(ratings.systems.sums(precisions) + SYSTEM_PRIOR)
    for groups, prior in ((pages, PAGE_PRIOR), (ratings.segments, SEGMENT_PRIOR)):
        totals = (groups.sums(precisions) + prior)[groups.of]
        information -= products(groups, ratings.systems, precisions / np.sqrt(totals))
        precisions *= prior / totals
    return information


def _slope(centred: Array, values: Array, fitted: Array) -> float:
    """Points of the scale for each percentile, lessened if a score would leave the scale."""
    if not values.any() or not np.ptp(centred):
        return 0.0
    slopes = [abs(centred @ values) / (values @ values)]
    if fitted.max() > 0:
        slopes.append(centred.max() / fitted.max())
    if fitted.min() < 0:
        slopes.append(centred.min() / fitted.min())
    return float(min(slopes))
