"""Which answers count, and which of those are compared with each other.

An answer counts if it is the worker's latest for the sentence that is neither forgotten nor
rejected, and the worker is not blocked. Up to `SEATS` of them are seated. Past that, a newcomer
takes the seat of the weakest, which keeps what it has told of its worker.
"""

from crowdmt.arrays.columns import Array, Record
from crowdmt.arrays.kernel import kernel, step
from crowdmt.arrays.table import combine, insert
from crowdmt.crowd.agreement import settle, usual
from crowdmt.crowd.fluency import count_pairs
from crowdmt.crowd.gamers import suspect
from crowdmt.crowd.picking import scores
from crowdmt.crowd.records import NONE, SEATS, USUAL_TWINS, Book
from crowdmt.crowd.relevance import index_source
from crowdmt.crowd.reliability import age, estimate, post
from crowdmt.crowd.similarity import compare, profile

MACHINE_TEXTS = 8
"""How many of a sentence's latest machine translations an answer is compared with."""

_LATEST, _COUNTING = 1, 2
_REPEATS_LOOKED_FOR = 8
# Only a worker's first answers vote on the script, so that one busy worker cannot outvote the rest.
_SCRIPT_VOTES = 3


@kernel
def _measure(book: Book, answer: Record) -> Array:
    """Compare an answer with its source, gold and machine translations, and give its profile."""
    texts, letters, words = book.texts, book.letters, book.words
    sentence = book.sentences[answer.sentence]
    grams = profile(texts, letters, words, answer.text)
    answer.to_source, answer.to_gold, answer.to_machine = 0, 0, 0
    if texts[answer.text].script == texts[sentence.source].script:
        answer.to_source = compare(grams, profile(texts, letters, words, sentence.source))[0]
    if sentence.gold != NONE:
        answer.to_gold = compare(grams, profile(texts, letters, words, sentence.gold))[0]
    machine = sentence.machine
    for _ in range(MACHINE_TEXTS):
        if machine != NONE:
            similarity = compare(grams, profile(texts, letters, words, machine))[0]
            answer.to_machine = max(answer.to_machine, similarity)
            machine = texts[machine].next
    return grams


@step
def _unseat(answers: Array, sentence: Record, number: int) -> None:
    """Move the last seat's answer into this answer's seat."""
    last = sentence.seated - 1
    for seat in range(sentence.seated):
        if sentence.seats[seat] == number:
            sentence.seats[seat], sentence.seats[last] = sentence.seats[last], NONE
            for other in range(last):
                peer = answers[sentence.seats[other]]
                peer.to_seat[seat] = peer.to_seat[last]
    sentence.seated = last
    answers[number].seated = False


@kernel
def _seat(book: Book, number: int) -> None:
    answer = book.answers[number]
    sentence = book.sentences[answer.sentence]
    if sentence.seated == SEATS:
        scored = scores(book.answers, book.workers, sentence)
        weakest = 0
        for seat in range(SEATS):
            if scored[seat] <= scored[weakest]:
                weakest = seat
        _unseat(book.answers, sentence, sentence.seats[weakest] + 0)
    grams, seat = _measure(book, answer), sentence.seated
    for other in range(seat):
        peer = book.answers[sentence.seats[other]]
        peer_grams = profile(book.texts, book.letters, book.words, peer.text)
        answer.to_seat[other], peer.to_seat[seat] = compare(grams, peer_grams)
    answer.to_seat[seat], answer.seated = 1, True
    sentence.seats[seat] = number
    sentence.seated += 1


@step
def _count(book: Book, answer: Record, sign: int) -> None:
    text = book.texts[answer.text]
    answer.counts = sign > 0
    book.sentences[answer.sentence].count += sign
    count_pairs(book.bigrams, book.words[text.first_word : text.end_word], answer.sentence, sign)
    if answer.ordinal < _SCRIPT_VOTES and text.script != NONE:
        book.scripts[text.script] += sign
        book.scripts[NONE] += sign


@step
def _turn(turns: Array, answer: Record) -> int:
    return insert(turns, combine(combine(0, answer.sentence + 0), answer.worker + 0))


@kernel
def reconsider(book: Book, number: int) -> None:
    """Work out afresh which answer counts for this answer's worker and sentence."""
    answers, given = book.answers, book.answers[number]
    worker, sentence = book.workers[given.worker], book.sentences[given.sentence]
    turn = _turn(book.turns, given)
    old, new = book.turns[turn, _COUNTING], book.turns[turn, _LATEST]
    while new != NONE and (answers[new].forgotten or answers[new].review < 0):
        new = answers[new].replaces
    if old != NONE and answers[old].counts and (old != new or worker.blocked):
        _count(book, answers[old], -1)
        if answers[old].seated:
            _unseat(answers, sentence, old)
    # A block alone leaves the worker's own record standing, for the lead to read.
    if old != NONE and old != new:
        post(worker, answers[old], -1)
        answers[old].marks = 0
        estimate(worker)
        suspect(answers, book.sentences, worker, usual(book.norms, USUAL_TWINS))
    book.turns[turn, _COUNTING] = new
    if new != NONE and not answers[new].counts and not worker.blocked:
        _count(book, answers[new], 1)
        _seat(book, new)
    waiting = sentence.last_answer + 0
    while sentence.seated < min(SEATS, sentence.count):
        if answers[waiting].counts and not answers[waiting].seated:
            _seat(book, waiting)
        waiting = answers[waiting].before_in_sentence
    settle(book, given.sentence + 0)


@step
def _repeats(book: Book, answer: Record) -> bool:
    """Whether the worker lately gave the same text for another source."""
    texts, sentences = book.texts, book.sentences
    source_key = texts[sentences[answer.sentence].source].key
    earlier = answer
    for _ in range(min(_REPEATS_LOOKED_FOR, answer.ordinal)):
        earlier = book.answers[earlier.before_by_worker]
        same_text = texts[earlier.text].key == texts[answer.text].key
        if same_text and texts[sentences[earlier.sentence].source].key != source_key:
            return True
    return False


@kernel
def admit(book: Book, number: int, sentence: int, worker: int, text: int, seconds: float) -> None:
    """Fill in a blank answer, and let it count."""
    answer, author, task = book.answers[number], book.workers[worker], book.sentences[sentence]
    answer.sentence, answer.worker, answer.text, answer.seconds = sentence, worker, text, seconds
    if task.last_answer == NONE:
        index_source(book, sentence)
    answer.before_in_sentence, task.last_answer = task.last_answer, number
    answer.before_by_worker, author.last_answer = author.last_answer, number
    answer.ordinal = author.clock
    answer.repeats = _repeats(book, answer)
    turn = _turn(book.turns, answer)
    answer.replaces, book.turns[turn, _LATEST] = book.turns[turn, _LATEST], number
    author.answers += 1
    age(author)
    reconsider(book, number)


@kernel
def remeasure(book: Book, number: int) -> None:
    """Compare a sentence's answers with gold or machine translations that came after them."""
    sentence = book.sentences[number]
    for seat in range(sentence.seated):
        _measure(book, book.answers[sentence.seats[seat]])


@kernel
def settle_all(book: Book, sentences: int) -> None:
    for number in range(1, sentences):
        settle(book, number)
