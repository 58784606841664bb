"""Notices signs of gaming on single answers, and suspects a worker who makes a habit of one."""

from crowdmt.arrays.columns import Array, Record
from crowdmt.arrays.kernel import kernel, step
from crowdmt.crowd.groups import NEAR_COPY, find_partner
from crowdmt.crowd.records import (
    ANCHORED,
    COPIED,
    COUNTED,
    DROPPED,
    FLAGS,
    GROUP,
    HAS_MACHINE,
    MACHINE,
    NONE,
    REPEATED,
    TIMED,
    TOO_FAST,
    UNRELATED,
    WRONG_SCRIPT,
)
from crowdmt.crowd.reliability import WINDOW

TELLING_WORDS = 7
"""Honest workers often write the same short sentence, so only longer twins are a sign."""

SHORT_WINDOW = 10
_COPIED_SIMILARITY = 0.7
_FASTEST_CHARACTERS_PER_SECOND = 20.0
_FEWEST_SCRIPT_VOTES = 4
_DROPPED_SHARE = 0.6
_UNRELATED_SHARE = 0.3
_GOOD_ON_GOLD = 0.8  # a similarity
_POOR_ON_GOLD = -0.05  # a merit
_OUTSTANDING_MARGIN = 0.1
_FEWEST_WITNESSES = 3
_MAY_BE_RIGHT, _UNREMARKABLE, _WRONG = range(3)

# For each flag, in order: the answers it can be judged on, the fewest signs, and their least share.
JUDGED_ON = (COUNTED, COUNTED, COUNTED, COUNTED, TIMED, ANCHORED, HAS_MACHINE, COUNTED)
_FEWEST_SIGNS = (4, 4, 5, 4, 5, 5, 8, 5)
_LEAST_SHARE = (0.6, 0.6, 0.6, 0.5, 0.6, 0.7, 0.85, 0.0)


@step
def own_marks(answer: Record, text: Record, sentence: Record, scripts: Array) -> int:
    """The signs that need no other answer to compare with."""
    marks = 1 << COUNTED | answer.repeats << REPEATED
    if answer.to_source >= _COPIED_SIMILARITY and answer.to_gold < _COPIED_SIMILARITY:
        marks |= 1 << COPIED
    if text.script != NONE and 2 * scripts[text.script] < scripts[NONE]:
        for script in range(1, len(scripts)):
            if scripts[script] >= max(_FEWEST_SCRIPT_VOTES, 2 * scripts[text.script]):
                marks |= 1 << WRONG_SCRIPT
    if answer.seconds >= 0:
        marks |= 1 << TIMED
        if answer.seconds * _FASTEST_CHARACTERS_PER_SECOND < text.length:
            marks |= 1 << TOO_FAST
    if sentence.machine != NONE:
        marks |= 1 << HAS_MACHINE | (answer.to_machine >= NEAR_COPY) << MACHINE
    return int(marks)


@step
def count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@kernel
def habit_window(worker: Record, flag: int) -> int:
    """Over how many of the latest answers the sign is a habit, or 0 if it is none."""
    if worker.marks[flag] != 0:
        for window in (WINDOW, SHORT_WINDOW):
            signs = count_bits(worker.marks[flag] & (1 << window) - 1)
            judged = count_bits(worker.marks[JUDGED_ON[flag]] & (1 << window) - 1)
            if signs >= _FEWEST_SIGNS[flag] and signs >= _LEAST_SHARE[flag] * judged:
                return window
    return 0


@step
def _second_opinion(answers: Array, worker: Record, flag: int) -> int:
    """What independent evidence says of the marked answers: are they simply right?

    Equalling a machine or another worker never convicts alone: an honest answer often equals good
    MT, and two experts often agree. Gold decides where there is some; else other workers do.
    """
    gold_score, gold_merit, golden, margin, witnesses = 0.0, 0.0, 0, 0.0, 0
    number = worker.last_answer
    for _ in range(min(WINDOW, worker.clock)):
        answer = answers[number]
        number = answer.before_by_worker
        if answer.marks >> flag & 1:
            gold_score += answer.gold_score
            gold_merit += answer.golden * answer.gold_merit
            golden += answer.golden
            margin += answer.margin
            witnesses += answer.outsiders > 0
    if golden > 0 and gold_score >= _GOOD_ON_GOLD * golden:
        return _MAY_BE_RIGHT
    if golden >= _FEWEST_WITNESSES:
        if gold_merit >= _OUTSTANDING_MARGIN * golden:
            return _MAY_BE_RIGHT
        return _WRONG if gold_merit < _POOR_ON_GOLD * golden else _UNREMARKABLE
    is_tested = worker.gold_answers >= _FEWEST_WITNESSES
    if is_tested and worker.gold_merit < _POOR_ON_GOLD * worker.gold_weight:
        return _WRONG
    is_unremarkable = witnesses >= _FEWEST_WITNESSES and margin < _OUTSTANDING_MARGIN * witnesses
    return _UNREMARKABLE if is_unremarkable else _MAY_BE_RIGHT


@kernel
def suspect(answers: Array, sentences: Array, worker: Record, usual_twins: float) -> None:
    """Set a worker's suspicions from the marks on their latest answers."""
    worker.suspicions, worker.partner = 0, NONE
    for flag in range(FLAGS):
        holds = habit_window(worker, flag) > 0
        if holds and flag in (MACHINE, GROUP):
            opinion = _second_opinion(answers, worker, flag)
            holds = opinion != _MAY_BE_RIGHT
            if holds and flag == GROUP:
                # That twins are common in the project is no excuse for sharing wrong answers.
                excuse = 0.0 if opinion == _WRONG else usual_twins
                worker.partner = find_partner(answers, sentences, worker, excuse)
                holds = worker.partner != NONE
        worker.suspicions |= holds << flag


@step
def peer_marks(length: int, expected_length: float, closest: float, expected: float) -> int:
    """The signs seen against other answers. `expected` is 0 where none of those is trusted."""
    marks = (length < _DROPPED_SHARE * expected_length) << DROPPED
    if expected > 0:
        marks |= 1 << ANCHORED | (closest < _UNRELATED_SHARE * expected) << UNRELATED
    return marks
