"""A worker's quality, from sums that each of their answers adds to and can take back from.

Quality is on the scale of similarity, with the crowd's average at 0. Evidence fades with each
further answer that the worker gives: slowly in the main sums, and fast in a second pair, which
takes over when it is clearly worse, so that a long good record does not hide a turn for the bad.
"""

import math

from crowdmt.arrays.columns import Record
from crowdmt.arrays.kernel import kernel
from crowdmt.crowd.records import COUNTED, MARKS

WINDOW = 32
"""How many of a worker's latest answers keep their marks."""

SLOW_FADE, FAST_FADE = 0.997, 0.85
NOISE = 0.1  # the spread of one answer's merit, at weight 1
PRIOR_WEIGHT = 1.5
FLAG_PENALTY = 0.3
_TURN_ERRORS = 2.5
_GOLD_WEIGHT = 1.5
# Agreement can be wrong in the same way every time, so it counts for less as gold grows.
_MOST_WEIGHT_AGAINST_GOLD = 60.0
_POLISH_SHARE = 1.0
_POLISH_PRIOR = 3.0


@kernel
def age(worker: Record) -> None:
    """Make room for the worker's next answer."""
    worker.clock += 1
    worker.merit *= SLOW_FADE
    worker.weight *= SLOW_FADE
    worker.gold_merit *= SLOW_FADE
    worker.gold_weight *= SLOW_FADE
    worker.recent_merit *= FAST_FADE
    worker.recent_weight *= FAST_FADE
    for mark in range(MARKS):
        worker.marks[mark] = worker.marks[mark] << 1 & (1 << WINDOW) - 1


@kernel
def post(worker: Record, answer: Record, sign: int) -> None:
    """Add an answer's evidence to its worker's sums, or with `sign` -1 take it back."""
    if not answer.marks >> COUNTED & 1:
        return
    ago = worker.clock - 1 - answer.ordinal
    slow = sign * math.exp(ago * math.log(SLOW_FADE))
    fast = sign * math.exp(ago * math.log(FAST_FADE))
    worker.counted += sign
    worker.compared += sign * (answer.weight > 0 or answer.golden)
    worker.matches += sign * answer.matches
    worker.polish += sign * answer.polish
    worker.merit += slow * answer.weight * answer.merit
    worker.weight += slow * answer.weight
    if answer.golden:
        worker.gold_answers += sign
        worker.gold_score += sign * answer.gold_score
        worker.gold_merit += slow * answer.gold_merit
        worker.gold_weight += slow
    weight = 1.0 if answer.golden else answer.weight
    worker.recent_merit += fast * weight * (answer.gold_merit if answer.golden else answer.merit)
    worker.recent_weight += fast * weight
    if ago < WINDOW:
        for mark in range(MARKS):
            worker.marks[mark] += sign * (answer.marks >> mark & 1) << ago


@kernel
def estimate(worker: Record) -> None:
    weight = worker.weight + PRIOR_WEIGHT
    gold_weight = _GOLD_WEIGHT * worker.gold_weight
    capped = min(weight, _MOST_WEIGHT_AGAINST_GOLD / (1 + gold_weight))
    lasting = (capped * worker.merit / weight + _GOLD_WEIGHT * worker.gold_merit) / (
        capped + gold_weight
    )
    recent_weight = worker.recent_weight + PRIOR_WEIGHT
    recent = (worker.recent_merit + PRIOR_WEIGHT * lasting) / recent_weight
    recent_error = NOISE / math.sqrt(recent_weight)
    has_past = worker.weight + worker.gold_weight > 2 * worker.recent_weight + PRIOR_WEIGHT
    has_turned = has_past and lasting - recent > _TURN_ERRORS * recent_error
    worker.quality = recent if has_turned else lasting
    worker.uncertainty = recent_error if has_turned else NOISE / math.sqrt(weight + gold_weight)


@kernel
def is_flagged(worker: Record) -> bool:
    return bool(worker.suspicions & ~worker.overruled)


@kernel
def standing(worker: Record) -> float:
    """Quality as decisions use it: raised by a habit of full, fluent answers, cut by a flag."""
    polish = _POLISH_SHARE * worker.polish / (worker.counted + _POLISH_PRIOR)
    return float(worker.quality + polish - FLAG_PENALTY * is_flagged(worker))
