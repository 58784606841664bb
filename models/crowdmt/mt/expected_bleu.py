"""Weights that maximise the expected BLEU of n-best lists (Smith and Eisner, 2006).

BLEU is counted here on word ids, for speed and for its gradient. Reported scores are sacreBLEU's.
"""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.kernel import inlined_step, lean_kernel

ORDER = 4
_MATCHES, _TOTALS, _REFERENCE_LENGTH = slice(0, ORDER), slice(ORDER, 2 * ORDER), 2 * ORDER
_SMOOTHING = 0.1
_BREVITY_SHARPNESS = 200.0
_STEPS = 50
_LEAST_SPREAD = 0.3


class Lists(NamedTuple):
    """A row for each translation; those of one sentence are together."""

    features: Array
    statistics: Array
    starts: Array


@inlined_step
def _count_ngrams(words: Array, text: Array, starts: int, counts: Array) -> None:
    """Count each prefix of `words` at the first `starts` positions of `text`."""
    for length in range(ORDER):
        counts[length] = 0
    for start in range(starts):
        for length in range(min(ORDER, len(words), len(text) - start)):
            if text[start + length] != words[length]:
                break
            counts[length] += 1


@lean_kernel
def _count_matches(hypotheses: Ragged, references: Ragged, counts: Array, matches: Array) -> None:
    earlier, in_reference, matched = counts[0], counts[1], counts[2]
    for row in range(len(matches)):
        words = hypotheses.values[hypotheses.offsets[row] : hypotheses.offsets[row + 1]]
        for start in range(len(words)):
            _count_ngrams(words[start:], words, start, earlier)
            for number in range(len(references.offsets) - 1):
                text = references.values[
                    references.offsets[number] : references.offsets[number + 1]
                ]
                _count_ngrams(words[start:], text, len(text), in_reference)
                for length in range(ORDER):
                    matched[length] |= earlier[length] < in_reference[length]
            for length in range(ORDER):
                matches[row, length] += matched[length]
                matched[length] = 0


def statistics(hypotheses: Ragged, references: Ragged) -> Array:
    """For each translation of one sentence: matches and totals by order, and reference length."""
    matches = np.zeros((hypotheses.rows, ORDER))
    _count_matches(hypotheses, references, np.zeros((3, ORDER), np.int64), matches)
    lengths, choices = hypotheses.lengths()[:, None], np.sort(references.lengths())
    closest = choices[np.abs(choices - lengths).argmin(axis=1)]
    return np.column_stack((matches, np.maximum(lengths - np.arange(ORDER), 0), closest))


def log_bleu(totals: Array) -> tuple[float, Array]:
    """Of summed statistics, with the brevity penalty's corner rounded; and its gradient."""
    totals = totals + _SMOOTHING
    length, reference = totals[_TOTALS][0], totals[_REFERENCE_LENGTH]
    shortfall = _BREVITY_SHARPNESS * (reference / length - 1)
    penalty = np.logaddexp(0, shortfall)
    slope = np.exp(shortfall - penalty)
    gradient = np.concatenate((1 / totals[_MATCHES], -1 / totals[_TOTALS], [0])) / ORDER
    gradient[_TOTALS.start] += slope * reference / length**2
    gradient[_REFERENCE_LENGTH] = -slope / length
    precision = np.log(totals[_MATCHES] / totals[_TOTALS]).mean()
    return float(precision - penalty / _BREVITY_SHARPNESS), gradient


def expected_log_bleu(lists: Lists, weights: Array) -> tuple[float, Array]:
    """When each sentence's translation is drawn by its score; and the gradient in the weights."""
    sizes = np.diff(lists.starts, append=len(lists.features))

    def by_sentence(operation: np.ufunc, values: Array) -> Array:
        return np.repeat(operation.reduceat(values, lists.starts), sizes)

    scores = lists.features @ weights.astype(lists.features.dtype)
    chances = np.exp(scores - by_sentence(np.maximum, scores), dtype=np.float64)
    chances /= by_sentence(np.add, chances)
    value, gradient = log_bleu(chances @ lists.statistics)
    gains = lists.statistics @ gradient
    gains = chances * (gains - by_sentence(np.add, chances * gains))
    return value, gains.astype(lists.features.dtype) @ lists.features


def maximise(
    sets: list[Lists], start: Array, anchor: Array, stiffness: float, gauge: Array
) -> Array:
    """Weights that suit all sets alike, held near `anchor` by an L2 penalty.

    Scaling the weights changes no ranking, so the sum of those marked in `gauge` is kept fixed.
    """
    from scipy.optimize import minimize  # slow to import, and only tuning needs it

    # Steps are taken in units that even out the features' spreads, within the fixed sum.
    spreads = np.mean([lists.features.std(axis=0) for lists in sets], axis=0) + _LEAST_SPREAD
    basis = (np.eye(len(gauge)) - np.outer(gauge, gauge) / gauge.sum()) / spreads

    def loss(steps: Array) -> tuple[float, Array]:
        weights = start + basis @ steps
        values, gradients = zip(*(expected_log_bleu(lists, weights) for lists in sets), strict=True)
        drift = weights - anchor
        slope = stiffness * drift - np.mean(gradients, axis=0, dtype=np.float64)
        return stiffness * drift @ drift / 2 - np.mean(values), slope @ basis

    options = {"maxiter": _STEPS, "ftol": 1e-7}
    found = minimize(loss, np.zeros(len(start)), jac=True, method="L-BFGS-B", options=options)
    return np.asarray(start + basis @ found.x)
