"""Whether an answer is about its source, going by the project's other sentences.

A source word's witnesses are the latest other sentences that have it. If an answer's word is
common in their answers, and rare elsewhere, it probably translates that word.

Only the sources are indexed and the answers are read as they stand, so one that is forgotten,
rejected or blocked says nothing.

`Book.source_words` leads from a word to its latest row in `Book.mentions`, and each row to the
one before.
"""

import math

import numpy as np

from crowdmt.arrays.columns import Array, Record
from crowdmt.arrays.kernel import inlined_step, kernel, step
from crowdmt.arrays.table import combine, count_of, insert
from crowdmt.crowd.gamers import count_bits
from crowdmt.crowd.records import NONE, WORDS_READ, Book

_WITNESSES = 8
_MOST_MENTIONS = 64  # looked through for them, since some have lost their answers
_SAMPLE = 64  # of the earlier sentences, evenly spread, to show which words are common anyway
_ANSWERS_READ = 3
_BUCKETS, _HALF_HASH = 512, 16
# For numbers, names and signs that the answer keeps. One that keeps most words is only a copy.
_KEPT_CREDIT, _MOST_KEPT, _COPY_SHARE = 2.0, 3, 0.5


@inlined_step
def _key(word: int) -> int:
    return combine(0, word + 0)


@inlined_step
def _read(text: Record) -> range:
    return range(text.first_word, min(text.end_word, text.first_word + WORDS_READ))


@step
def index_source(book: Book, number: int) -> None:
    """Make a sentence a witness. Its source's words have rows from `first_mention` on."""
    sentence = book.sentences[number]
    for place, index in enumerate(_read(book.texts[sentence.source])):
        row = insert(book.source_words, _key(book.words[index]))
        latest = book.source_words[row, 1]
        if book.mentions[latest].sentence != number:
            mention = book.mentions[sentence.first_mention + place]
            mention.sentence, mention.before = number, latest
            book.source_words[row, 1] = sentence.first_mention + place


@inlined_step
def _places_of(places: Array, word: int) -> int:
    """A bit for each place in the answer that has the word, looked up by both ends of its hash."""
    return int(places[0, word % _BUCKETS] & places[1, (word >> _HALF_HASH) % _BUCKETS])


@step
def _hear(book: Book, witness: Record, places: Array, tally: Array) -> None:
    """Count the witness at each place whose word its answers have, and in the last column."""
    answers, words, found = book.answers, book.words, 0
    for seat in range(min(witness.seated, _ANSWERS_READ)):
        for index in _read(book.texts[answers[witness.seats[seat]].text]):
            found |= _places_of(places, words[index])
    for place in range(len(tally) - 1):
        tally[place] += found >> place & 1
    tally[-1] += witness.seated > 0


@step
def _best_rendering(
    book: Book, number: int, word: int, places: Array, anywhere: Array, tally: Array
) -> float:
    """The most by which a word of the answer is commoner among a source word's witnesses."""
    tally.fill(0)
    mention = count_of(book.source_words, _key(word))
    for _ in range(_MOST_MENTIONS):
        if mention == NONE or tally[-1] == _WITNESSES:
            break
        other, mention = book.mentions[mention].sentence, book.mentions[mention].before
        if other != number:
            _hear(book, book.sentences[other], places, tally)
    best = 0.0
    for place in range(len(tally) - 1):
        by_chance = (anywhere[place] + 0.5) / (anywhere[-1] + 1)
        best = max(best, tally[place] / (tally[-1] + 1) - by_chance)
    return best


@kernel
def relevance(book: Book, number: int, text: Record) -> float:
    """How far the text renders the words of sentence `number`. It is 0 with nothing to go by."""
    sentence, words, length = book.sentences[number], book.words, len(_read(text))
    places = np.zeros((2, _BUCKETS), np.int64)
    for place, index in enumerate(_read(text)):
        places[0, words[index] % _BUCKETS] |= 1 << place
        places[1, (words[index] >> _HALF_HASH) % _BUCKETS] |= 1 << place
    anywhere, tally = np.zeros(length + 1, np.int64), np.zeros(length + 1, np.int64)
    for other in range(1, number, number // _SAMPLE + 1):
        _hear(book, book.sentences[other], places, anywhere)
    distinct, rendered, kept = 0, 0.0, 0
    for place, index in enumerate(_read(book.texts[sentence.source])):
        if book.mentions[sentence.first_mention + place].sentence == number:
            distinct += 1
            rendered += _best_rendering(book, number, words[index], places, anywhere, tally)
            kept |= _places_of(places, words[index])
    if count_bits(kept) > _COPY_SHARE * length:
        return 0.0
    rendered += _KEPT_CREDIT * min(count_bits(kept), _MOST_KEPT)
    return rendered / math.sqrt(max(1, distinct))
