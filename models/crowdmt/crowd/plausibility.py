"""Tells junk from a translation where a sentence has only two answers.

They agree with each other equally, and fluency alone would choose a stock phrase or a fragment.
If they have nothing in common, one is probably about something else, and the source must decide.
"""

import math

from crowdmt.arrays.kernel import kernel, step
from crowdmt.crowd.records import Book
from crowdmt.crowd.relevance import relevance

_LENGTH_LEEWAY = 0.35  # a logarithm
_SHORT_SLOPE, _LONG_SLOPE, _DISPUTED_SLOPE = 1.0, 0.3, 0.4
# A machine translation can show which answer is on the subject. More likeness than that gains
# nothing, and a paste gains nothing at all.
_CHANCE, _SAME_SUBJECT, _PASTED = 0.04, 0.14, 0.7
_SUBJECT_SHARE = 0.4


@step
def _misfit(stretch: float) -> float:
    too_short, too_long = max(0.0, -stretch - _LENGTH_LEEWAY), max(0.0, stretch - _LENGTH_LEEWAY)
    return _SHORT_SLOPE * too_short + _LONG_SLOPE * too_long


@step
def _on_subject(to_machine: float) -> float:
    if not _CHANCE < to_machine < _PASTED:
        return 0.0
    return _SUBJECT_SHARE * min(1.0, (to_machine - _CHANCE) / (_SAME_SUBJECT - _CHANCE))


@kernel
def weigh_pair(book: Book, number: int, usual_length: float, both_credible: bool) -> None:
    """Set the plausibility of a sentence's two answers. `usual_length` is 0 while unknown."""
    seats = book.sentences[number].seats
    first, second = book.answers[seats[0]], book.answers[seats[1]]
    expected = usual_length or max(book.texts[first.text].length, book.texts[second.text].length)
    are_apart = min(first.to_seat[1], second.to_seat[0]) < _SAME_SUBJECT
    is_disputed = are_apart and both_credible
    for answer in (first, second):
        text = book.texts[answer.text]
        stretch = math.log((text.length + 1) / (expected + 1))
        answer.plausibility = are_apart * _on_subject(answer.to_machine) - _misfit(stretch)
        if is_disputed:
            answer.plausibility += relevance(book, number, text)
            answer.plausibility -= _DISPUTED_SLOPE * abs(stretch) * (usual_length > 0)
    if is_disputed:
        # A text taken from elsewhere is the more fluent of the two.
        first.fluency = second.fluency = (first.fluency + second.fluency) / 2
