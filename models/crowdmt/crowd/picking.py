"""Scores a sentence's seated answers by graded agreement, and says how sure the pick is."""

import math

import numpy as np

from crowdmt.arrays.columns import Array, Record
from crowdmt.arrays.kernel import kernel
from crowdmt.crowd.agreement import NOT_A_TRANSLATION, credit
from crowdmt.crowd.records import DROPPED, NONE, UNRELATED
from crowdmt.crowd.reliability import is_flagged, standing

_TRUST_SLOPE = 2.0
_AUTHOR_SHARE = 0.9
_FLUENCY_SHARE = 0.2
_CONSENSUS_SHARE = 0.6
_GOLD_SHARE = 4.0
_SUSPECT_PENALTY = 0.4
_WEIGHT_SLOPE = 6.0
_DOUBT = 0.05  # so that agreeing only with suspects is worth little

# Confidence is a logistic function, with these log odds.
_BASE_ODDS = 0.3
_STANDING_ODDS = 12.0
_CAUTION = 3.0  # standard errors taken off the author's standing
_PEER_ODDS = 0.4
_SUPPORT_ODDS = 3.5
_SIGN_ODDS = 3.0
_SIGNS = NOT_A_TRANSLATION | 1 << DROPPED | 1 << UNRELATED


@kernel
def scores(answers: Array, workers: Array, sentence: Record) -> Array:
    """For each seat: agreement with trusted peers and the consensus, its author, and fluency."""
    trust, result = np.empty(sentence.seated), np.empty(sentence.seated)
    for seat in range(sentence.seated):
        answer = answers[sentence.seats[seat]]
        worker = workers[answer.worker]
        is_suspect = credit(answer, worker) < 1
        trust[seat] = credit(answer, worker) * math.exp(_TRUST_SLOPE * standing(worker))
        result[seat] = _AUTHOR_SHARE * standing(worker) + _FLUENCY_SHARE * answer.fluency
        result[seat] += _CONSENSUS_SHARE * answer.consensus + answer.plausibility
        result[seat] += _GOLD_SHARE * answer.to_gold - _SUSPECT_PENALTY * is_suspect
    for seat in range(sentence.seated):
        answer = answers[sentence.seats[seat]]
        agreement, total = 0.0, 0.0
        for other in range(sentence.seated):
            if other != seat:
                agreement += trust[other] * answer.to_seat[other]
                total += trust[other]
        result[seat] += agreement / (total + _DOUBT)
    return result


@kernel
def pick(answers: Array, workers: Array, sentences: Array, number: int) -> tuple[int, float]:
    """The best answer, and from 0 to 1 how little there is to gain from buying another."""
    sentence = sentences[number]
    if sentence.seated == 0:
        return NONE, 0.0
    scored = scores(answers, workers, sentence)
    best = 0
    for seat in range(len(scored)):
        if scored[seat] > scored[best]:
            best = seat
    answer = answers[sentence.seats[best]]
    peers, support = 0, 0.0
    for seat in range(len(scored)):
        if seat != best and not is_flagged(workers[answers[sentence.seats[seat]].worker]):
            peers += 1
            support = max(support, answer.to_seat[seat])
    author = workers[answer.worker]
    odds = _BASE_ODDS + _STANDING_ODDS * (standing(author) - _CAUTION * author.uncertainty)
    odds += _PEER_ODDS * math.log(1 + peers) + _SUPPORT_ODDS * support**3
    odds -= _SIGN_ODDS * (answer.marks & _SIGNS & ~author.overruled != 0)
    return sentence.seats[best], 1 / (1 + math.exp(-odds))


def shares(scored: Array) -> Array:
    """Weights that add up to 1, for learning from every answer."""
    weights = np.exp(_WEIGHT_SLOPE * (scored - scored.max(initial=0.0)))
    return np.asarray(weights / weights.sum())
