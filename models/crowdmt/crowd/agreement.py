"""Weighs one sentence's seated answers against each other, and updates their workers.

Two answers are taken to agree by what is usual in the project, plus the sentence's ease, plus both
workers' qualities. An answer's merit is what is left of its agreement once the rest is taken out,
with ease judged from the other answers alone. So a hard sentence or poor company costs a worker
nothing, and nobody is their own witness.
"""

import math

import numpy as np

from crowdmt.arrays.columns import Array, Record
from crowdmt.arrays.kernel import kernel, step
from crowdmt.crowd.consensus import weigh_consensus
from crowdmt.crowd.fluency import fluency
from crowdmt.crowd.gamers import TELLING_WORDS, count_bits, own_marks, peer_marks, suspect
from crowdmt.crowd.groups import NEAR_COPY
from crowdmt.crowd.plausibility import weigh_pair
from crowdmt.crowd.records import (
    COMPARED,
    COPIED,
    GROUP,
    NONE,
    NORMS,
    REPEATED,
    USUAL_AGREEMENT,
    USUAL_FLUENCY,
    USUAL_GOLD,
    USUAL_LENGTH,
    USUAL_TWINS,
    WRONG_SCRIPT,
    Book,
)
from crowdmt.crowd.reliability import estimate, is_flagged, post

NOT_A_TRANSLATION = 1 << COPIED | 1 << WRONG_SCRIPT | 1 << REPEATED
_SUSPECT_CREDIT = 0.02
_TRUST_SLOPE = 5.0
_EASE_PRIOR = 0.7
_PEERS_FOR_HALF_WEIGHT = 1.0
_RELATED = 0.1
_ESTABLISHED_WEIGHT = 3.0
_NORM_PRIORS = (0.4, 0.4, 0.0, 0.0, 0.0)
_NORM_PRIOR_WEIGHT = 1.0
_FEWEST_LENGTHS = 10.0
_FULLNESS_SHARE = 0.6
_MOST_FULLNESS = 0.3  # so that padding gains little

# What is known of each seat while its sentence is weighed.
_SEAT = np.dtype(
    [
        ("credit", "f8"),
        ("trust", "f8"),  # credit, graded by the worker's quality
        ("quality", "f8"),
        ("established", "?"),
        ("key", "i8"),
        ("length", "i8"),
        ("words", "i8"),
        ("surplus", "f8"),  # weighted sums over the pairs that it is in
        ("pairs", "f8"),
    ]
)


@kernel
def usual(norms: Array, norm: int) -> float:
    total = norms[2 * norm] + _NORM_PRIOR_WEIGHT * _NORM_PRIORS[norm]
    return float(total / (norms[2 * norm + 1] + _NORM_PRIOR_WEIGHT))


@step
def credit(answer: Record, worker: Record) -> float:
    """1, or next to nothing if the answer or its author is suspect."""
    is_suspect = is_flagged(worker) or answer.marks & NOT_A_TRANSLATION & ~worker.overruled
    return _SUSPECT_CREDIT if is_suspect else 1.0


@step
def _note(sentence: Record, norm: int, value: float, weight: float) -> None:
    sentence.sums[2 * norm] += value * weight
    sentence.sums[2 * norm + 1] += weight


@step
def _open(book: Book, number: int, seats: Array) -> int:
    """Take back what the answers told of their workers, and give a bit for each credible seat."""
    sentence, credible = book.sentences[number], 0
    for index in range(len(seats)):
        seat, answer = seats[index], book.answers[sentence.seats[index]]
        worker, text = book.workers[answer.worker], book.texts[answer.text]
        post(worker, answer, -1)
        answer.marks = own_marks(answer, text, sentence, book.scripts)
        answer.fluency = fluency(book.bigrams, book.words[text.first_word : text.end_word], number)
        answer.plausibility = 0
        seat.credit = credit(answer, worker)
        seat.trust = seat.credit * math.exp(_TRUST_SLOPE * worker.quality)
        seat.quality = worker.quality
        seat.established = worker.weight >= _ESTABLISHED_WEIGHT and worker.quality > -_RELATED
        seat.key, seat.length = text.key, text.length
        seat.words = text.end_word - text.first_word
        credible |= (seat.credit == 1) << index
    return credible


@step
def _update_norms(
    answers: Array, sentence: Record, seats: Array, source_length: int, norms: Array
) -> None:
    for index in range(2 * NORMS):
        norms[index] -= sentence.sums[index]
        sentence.sums[index] = 0
    for index in range(len(seats)):
        seat, answer = seats[index], answers[sentence.seats[index]]
        stretch = math.log((seat.length + 1) / (source_length + 1))
        _note(sentence, USUAL_LENGTH, stretch, seat.credit)
        _note(sentence, USUAL_FLUENCY, answer.fluency, seat.credit)
        if sentence.gold != NONE:
            _note(sentence, USUAL_GOLD, answer.to_gold, seat.credit)
        for other in range(len(seats)):
            if other != index:
                weight = seat.credit * seats[other].credit / (len(seats) - 1)
                _note(sentence, USUAL_AGREEMENT, answer.to_seat[other], weight)
                if seat.words >= TELLING_WORDS:
                    _note(sentence, USUAL_TWINS, 1.0 * (answer.to_seat[other] >= NEAR_COPY), weight)
    for index in range(2 * NORMS):
        norms[index] += sentence.sums[index]


@step
def _weigh_merits(answers: Array, sentence: Record, seats: Array, usual_agreement: float) -> None:
    all_surplus, all_pairs = 0.0, 0.0
    for index in range(len(seats)):
        seat, answer = seats[index], answers[sentence.seats[index]]
        merit, trust, peers = 0.0, 0.0, 0.0
        answer.matches = 0
        for other in range(len(seats)):
            peer = seats[other]
            if other == index:
                continue
            answer.matches += peer.key == seat.key
            surplus = answer.to_seat[other] - usual_agreement - peer.quality
            merit += peer.trust * surplus
            trust += peer.trust
            peers += peer.credit
            pair = seat.trust * peer.trust / 2
            for member in (seat, peer):
                member.surplus += pair * (surplus - seat.quality)
                member.pairs += pair
            all_surplus += pair * (surplus - seat.quality)
            all_pairs += pair
        answer.merit = merit / trust if trust > 0 else 0.0
        answer.weight = peers / (peers + _PEERS_FOR_HALF_WEIGHT)
        answer.marks |= (peers >= 1 or sentence.gold != NONE) << COMPARED
    for index in range(len(seats)):
        seat = seats[index]
        ease = (all_surplus - seat.surplus) / (all_pairs - seat.pairs + _EASE_PRIOR)
        answers[sentence.seats[index]].merit -= ease


@step
def _weigh_gold_and_polish(answers: Array, sentence: Record, seats: Array, norms: Array) -> None:
    usual_gold, usual_fluency = usual(norms, USUAL_GOLD), usual(norms, USUAL_FLUENCY)
    for index in range(len(seats)):
        answer = answers[sentence.seats[index]]
        ease, others_fluency, peers = 0.0, _EASE_PRIOR * usual_fluency, _EASE_PRIOR
        fullness = 0.0
        for other in range(len(seats)):
            if other != index:
                seat, peer = seats[other], answers[sentence.seats[other]]
                ease += seat.credit * (peer.to_gold - usual_gold - seat.quality)
                others_fluency += seat.credit * peer.fluency
                fullness += seat.credit * math.log((seats[index].words + 1) / (seat.words + 1))
                peers += seat.credit
        fullness = min(_MOST_FULLNESS, fullness / peers)
        answer.polish = answer.fluency - others_fluency / peers + _FULLNESS_SHARE * fullness
        answer.golden, answer.gold_score = sentence.gold != NONE, answer.to_gold
        answer.gold_merit = answer.to_gold - usual_gold - ease / peers


@step
def _weigh_margin(answers: Array, sentence: Record, seats: Array, index: int, norm: float) -> None:
    """How much closer the outsiders are to this answer than to each other.

    People who translate alone scatter around the right answer, so it has a wide margin.
    """
    answer = answers[sentence.seats[index]]
    outsiders, towards, among, pairs = 0, 0.0, 0.0, 0
    answer.outsiders = 0
    for other in range(len(seats)):
        if seats[other].credit == 1 and _RELATED <= answer.to_seat[other] < NEAR_COPY:
            towards += answer.to_seat[other]
            for earlier in range(other):
                between = answers[sentence.seats[other]].to_seat[earlier]
                if outsiders >> earlier & 1 and between < NEAR_COPY:
                    among += between
                    pairs += 1
            outsiders |= 1 << other
            answer.outsiders += 1
    expected = among / pairs if pairs else norm
    answer.margin = towards / answer.outsiders - expected if outsiders else 0.0


@step
def _mark_against_peers(
    answers: Array, sentence: Record, seats: Array, usual_length: float, norms: Array
) -> None:
    usual_agreement, usual_twins = usual(norms, USUAL_AGREEMENT), usual(norms, USUAL_TWINS)
    among_strangers = (usual_agreement - usual_twins) / (1 - usual_twins)
    for index in range(len(seats)):
        seat, answer = seats[index], answers[sentence.seats[index]]
        length, weight = usual_length, (usual_length > 0) + _SUSPECT_CREDIT
        closest, anchored = answer.to_gold, sentence.gold != NONE
        for other in range(len(seats)):
            peer = seats[other]
            if other == index:
                continue
            length += peer.trust * peer.length
            weight += peer.trust
            if seat.words >= TELLING_WORDS and answer.to_seat[other] >= NEAR_COPY:
                answer.marks |= 1 << GROUP
            if peer.credit == 1 and sentence.gold == NONE:
                closest = max(closest, answer.to_seat[other])
                anchored = anchored or peer.established
        expected = usual_agreement if anchored else 0.0
        answer.marks |= peer_marks(seat.length, length / weight, closest, expected)
        _weigh_margin(answers, sentence, seats, index, among_strangers)


@kernel
def settle(book: Book, number: int) -> None:
    """Bring all that depends on a sentence's answers up to date."""
    answers, norms, sentence = book.answers, book.norms, book.sentences[number]
    source_length = book.texts[sentence.source].length
    seats = np.zeros(sentence.seated, _SEAT)
    credible = _open(book, number, seats)
    weigh_consensus(answers, book.texts, book.words, sentence, credible)
    _update_norms(answers, sentence, seats, source_length, norms)
    knows_lengths = norms[2 * USUAL_LENGTH + 1] >= _FEWEST_LENGTHS
    usual_length = knows_lengths * source_length * math.exp(usual(norms, USUAL_LENGTH))
    if len(seats) == 2:
        weigh_pair(book, number, usual_length, count_bits(credible) == 2)
    _weigh_merits(answers, sentence, seats, usual(norms, USUAL_AGREEMENT))
    _weigh_gold_and_polish(answers, sentence, seats, norms)
    _mark_against_peers(answers, sentence, seats, usual_length, norms)
    for index in range(len(seats)):
        answer = answers[sentence.seats[index]]
        worker = book.workers[answer.worker]
        post(worker, answer, 1)
        estimate(worker)
        suspect(answers, book.sentences, worker, usual(norms, USUAL_TWINS))
