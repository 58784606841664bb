"""Finds workers who write the same text as each other nearly every time that they meet."""

import math

import numpy as np

from crowdmt.arrays.columns import Array, Record
from crowdmt.arrays.kernel import kernel
from crowdmt.crowd.records import GROUP, NONE
from crowdmt.crowd.reliability import WINDOW

NEAR_COPY = 0.9
"""Texts this similar are twins."""

_MOST_PARTNERS = 8
_FEWEST_TWINS = 5
_TWINS_PER_DIFFERENCE = 5
_FALSE_ALARM = 1e-3
_GOOD_PAIRS_TWIN_MORE = 3.0

# `streak` counts the twins since the two last differed.
_PARTNER = np.dtype([("worker", "i8"), ("same", "i8"), ("different", "i8"), ("streak", "i8")])


@kernel
def _meetings(answers: Array, sentences: Array, worker: Record) -> Array:
    """The worker's latest partners in a twin, and how all their recent meetings went."""
    partners, known = np.zeros(_MOST_PARTNERS, _PARTNER), 0
    for is_tallying in (False, True):
        number = worker.last_answer
        for _ in range(min(WINDOW, worker.clock)):
            answer = answers[number]
            sentence, is_telling = sentences[answer.sentence], answer.marks >> GROUP & 1
            for seat in range(sentence.seated * answer.seated * (is_tallying or is_telling > 0)):
                peer, is_twin = (
                    answers[sentence.seats[seat]].worker,
                    answer.to_seat[seat] >= NEAR_COPY,
                )
                place = 0
                while place < known and partners[place].worker != peer:
                    place += 1
                if is_tallying and place < known:
                    partner = partners[place]
                    partner.same += is_twin * is_telling
                    partner.different += not is_twin
                    partner.streak += is_twin * is_telling * (partner.different == 0)
                elif is_twin and is_telling and peer != answer.worker and place < _MOST_PARTNERS:
                    partners[place].worker, known = peer, max(known, place + 1)
            number = answer.before_by_worker
    return partners[:known]


@kernel
def find_partner(answers: Array, sentences: Array, worker: Record, usual_twins: float) -> int:
    """Someone whose texts the worker shares more often than good workers would by chance."""
    chance = max(_FALSE_ALARM, _GOOD_PAIRS_TWIN_MORE * usual_twins)
    if chance >= 1:
        return NONE
    fewest = max(_FEWEST_TWINS, math.log(_FALSE_ALARM) / math.log(chance))
    closest, most, repeats, differences = NONE, 0, 0, 0
    for partner in _meetings(answers, sentences, worker):
        is_steady = partner.same >= fewest + _TWINS_PER_DIFFERENCE * partner.different
        if is_steady or partner.streak >= 2 * fewest:
            return int(partner.worker)
        if partner.same > most:
            closest, most = partner.worker, partner.same
        # A first twin only picks a partner out. In a large group, any two seldom meet again, so
        # the later meetings with all partners are pooled.
        repeats += partner.same - 1
        differences += partner.different
    is_group = repeats >= fewest + _TWINS_PER_DIFFERENCE * differences
    return closest if is_group else NONE
