"""How far each rater can be trusted, from agreement with the others and from control items."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from crowdmt.arrays.columns import Array
from crowdmt.evaluation.ratings import Groups, Ratings, Sheet, ratio

AGREEMENT_PRIOR = 30.0
"""How many comparisons' worth of the crowd's usual agreement each rater starts with."""
USUAL_AGREEMENT = 0.4
"""Assumed until raters overlap."""
SOFTENING = 0.2
"""Keeps weights near 1 in a crowd where nobody agrees much."""
LIGHTEST, HEAVIEST = 0.02, 2.0

# The chance of passing one control, and the share of raters who take care.
CAREFUL_PASSES, CARELESS_PASSES, CAREFUL_SHARE = 0.8, 0.45, 0.95
REPEAT_TOLERANCE = 0.25
"""The share of the scale by which a repeated rating may differ."""
CONSTANT_AFTER = 30
FALSE_ALARM = 0.01
"""By Ville's inequality, the most that a careful rater risks of ever failing the controls."""
FLAG_DEVIATIONS = 4.0


class Trust(NamedTuple):
    """Each array has an entry for each rater."""

    reliability: Array
    uncertainty: Array
    weights: Array
    compared: Array
    controls: Array
    passed: Array
    flags: dict[str, Array]


def assess(sheet: Sheet, items: Groups, pages: Groups, values: Array) -> Trust:
    """`values` are the plain ratings' percentiles."""
    ratings = sheet.plain
    raters = ratings.raters
    constant = (raters.sums() >= CONSTANT_AFTER) & ~raters.varies(ratings.scores)
    # Nobody can agree with a constant rater, so meeting one must cost nothing.
    rows = ~constant[raters.of]
    correlations, compared = _agreement(
        ratings.take(rows), items.take(rows), pages.take(rows), values[rows]
    )
    usual = (correlations @ compared + USUAL_AGREEMENT * AGREEMENT_PRIOR) / (
        compared.sum() + AGREEMENT_PRIOR
    )
    agreement = (correlations * compared + usual * AGREEMENT_PRIOR) / (compared + AGREEMENT_PRIOR)
    uncertainty = 1 / np.sqrt(compared + AGREEMENT_PRIOR)
    controls, passed = _controls(ratings, sheet.degraded, sheet.repeats)
    for_care = passed * np.log(CAREFUL_PASSES / CARELESS_PASSES)
    for_care += (controls - passed) * np.log((1 - CAREFUL_PASSES) / (1 - CARELESS_PASSES))
    care = expit(logit(CAREFUL_SHARE) + for_care)
    care = np.where(constant, 0, np.minimum(care / CAREFUL_SHARE, 1))
    weights = care * (agreement + SOFTENING) / (max(usual, 0) + SOFTENING)
    flags = {
        "constant": constant,
        "fails-controls": ~constant & (for_care < np.log(FALSE_ALARM)),
        "disagrees": (correlations < usual / 3)
        & ((usual - correlations) * np.sqrt(compared) > FLAG_DEVIATIONS),
    }
    return Trust(
        care * agreement.clip(0, 1),
        uncertainty,
        weights.clip(LIGHTEST, HEAVIEST),
        compared,
        controls,
        passed,
        flags,
    )


def _agreement(
    ratings: Ratings, items: Groups, pages: Groups, values: Array
) -> tuple[Array, Array]:
    """Each rater's correlation with what others said of the same translations and segments.

    Systems' means are taken out first. Otherwise raters would gain weight by favouring whichever
    system is ahead, and a lead that came by chance would grow.
    """
    values = ratings.systems.centre(values)
    segment, witnesses = _by_others(ratings.segments, pages, values)
    item, _ = _by_others(items, items.crossed(ratings.raters), values)
    shared = witnesses > 0
    raters = ratings.raters.take(shared)
    correlations = raters.correlations(values[shared], (segment + item)[shared])
    return np.nan_to_num(correlations), raters.sums()


def _by_others(groups: Groups, own: Groups, values: Array) -> tuple[Array, Array]:
    """`own` parts each of the groups by rater."""
    others = groups.sums()[groups.of] - own.sums()[own.of]
    return (groups.sums(values)[groups.of] - own.sums(values)[own.of]) / (others + 1), others


def _controls(ratings: Ratings, degraded: Ratings, repeats: Ratings) -> tuple[Array, Array]:
    """How many controls each rater was set, and passed."""
    lowest, highest = ratings.scores.min(), ratings.scores.max()
    originals = _originals(ratings, degraded)
    # Nothing can be rated below the bottom of the scale.
    fair = originals > lowest
    controls = degraded.raters.sums(fair)
    passed = degraded.raters.sums(fair & (degraded.scores < originals))
    change = abs(repeats.scores - _originals(ratings, repeats))
    controls += repeats.raters.sums(~np.isnan(change))
    passed += repeats.raters.sums(change <= REPEAT_TOLERANCE * (highest - lowest))
    return controls, passed


def _originals(ratings: Ratings, controls: Ratings) -> Array:
    """For each control, its rater's plain score of the same item, or NaN."""
    if not len(controls.scores):
        return controls.scores
    segments, systems, raters = (
        Groups(np.concatenate((plain.of, control.of)), plain.size)
        for plain, control in zip(ratings[:3], controls[:3], strict=True)
    )
    both = Groups(segments.of * systems.size + systems.of, 0).crossed(raters)
    plain = Groups(both.of[: len(ratings.scores)], both.size)
    counts = plain.sums()
    means = np.where(counts > 0, ratio(plain.sums(ratings.scores), counts), np.nan)
    return np.asarray(means[both.of[len(ratings.scores) :]])
