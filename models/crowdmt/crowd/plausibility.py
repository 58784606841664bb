"""Tells junk from a translation where a sentence has only two answers.

They agree with each other equally, and fluency alone would choose a stock phrase or a fragment.
"""

import math

from crowdmt.arrays.kernel import kernel

_LENGTH_LEEWAY = 0.35  # a logarithm
_SHORT_SLOPE, _LONG_SLOPE = 1.0, 0.3
# Where the answers have nothing in common, a machine translation can show which is on the subject.
# More likeness than that gains nothing, and a paste gains nothing at all.
_CHANCE, _SAME_SUBJECT, _PASTED = 0.04, 0.14, 0.7
_SUBJECT_SHARE = 0.4


@kernel
def plausibility(to_machine: float, to_other: float, length: int, expected_length: float) -> float:
    stretch = math.log((length + 1) / (expected_length + 1))
    too_short, too_long = max(0.0, -stretch - _LENGTH_LEEWAY), max(0.0, stretch - _LENGTH_LEEWAY)
    subject = 0.0
    if to_other < _SAME_SUBJECT and _CHANCE < to_machine < _PASTED:
        subject = min(1.0, (to_machine - _CHANCE) / (_SAME_SUBJECT - _CHANCE))
    return _SUBJECT_SHARE * subject - _SHORT_SLOPE * too_short - _LONG_SLOPE * too_long
