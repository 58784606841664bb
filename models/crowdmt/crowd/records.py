"""The layout of everything that the panel knows, as arrays of packed records.

Record 0 of each array is a blank, so that 0 means "none" and a zeroed record is an empty one.
"""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array

NONE = 0

SEATS = 16
"""How many of a sentence's answers are compared with each other, which bounds an event's cost."""

WORDS_READ = 63
"""Of each text, by `relevance`: a set of them fits in an integer, and a long text costs no more."""

SCRIPTS = 251

# What can be noticed about an answer. Each is a bit of `marks`, and the first eight of `flags`.
COPIED, WRONG_SCRIPT, DROPPED, REPEATED, TOO_FAST, UNRELATED, MACHINE, GROUP = range(8)
COUNTED, COMPARED, ANCHORED, TIMED, HAS_MACHINE = range(8, 13)
FLAGS, MARKS = 8, 13

TEXT = np.dtype(
    [
        ("start", "i8"),  # in `Book.letters`: the normalised text is start:end,
        ("end", "i8"),
        ("typed_end", "i8"),  # and the text as typed, where it differs, is end:typed_end
        ("first_word", "i8"),  # in `Book.words`
        ("end_word", "i8"),
        ("key", "i8"),  # equal for texts that match exactly
        ("length", "i4"),  # in characters
        ("script", "i4"),  # NONE without letters
        ("next", "i4"),  # another machine translation of the same sentence
    ]
)

ANSWER = np.dtype(
    [
        ("sentence", "i4"),
        ("worker", "i4"),
        ("text", "i4"),
        ("seconds", "f4"),  # negative when unknown
        ("ordinal", "i4"),  # how many answers the worker had given before
        ("before_in_sentence", "i4"),
        ("before_by_worker", "i4"),
        ("replaces", "i4"),
        ("forgotten", "?"),
        ("review", "i1"),  # 1 approved, -1 rejected
        ("counts", "?"),
        ("seated", "?"),
        ("repeats", "?"),
        ("to_source", "f4"),  # similarities
        ("to_gold", "f4"),
        ("to_machine", "f4"),
        ("to_seat", "f4", (SEATS,)),
        ("fluency", "f4"),
        ("consensus", "f4"),
        ("plausibility", "f4"),  # see `plausibility`
        ("margin", "f4"),  # how far it stands above the answers that are not copies of it
        ("outsiders", "i1"),  # how many such answers there are
        # What the answer has added to its worker's sums, kept so that it can be taken back.
        ("marks", "i4"),
        ("matches", "i4"),
        ("merit", "f4"),
        ("weight", "f4"),
        ("gold_merit", "f4"),
        ("gold_score", "f4"),
        ("golden", "?"),
        ("polish", "f4"),
    ]
)

SENTENCE = np.dtype(
    [
        ("name", "i4"),  # texts
        ("source", "i4"),
        ("gold", "i4"),
        ("machine", "i4"),
        ("first_mention", "i4"),  # its source has a row for each word that is read
        ("last_answer", "i4"),
        ("count", "i4"),
        ("seated", "i4"),
        ("seats", "i4", (SEATS,)),
        ("sums", "f4", (10,)),  # what it has added to `Book.norms`
    ]
)

MENTION = np.dtype([("sentence", "i4"), ("before", "i4")])  # blank for a repeated word

WORKER = np.dtype(
    [
        ("last_answer", "i4"),
        ("clock", "i4"),  # answers ever given, by which older evidence fades
        ("answers", "i4"),
        ("counted", "i4"),
        ("compared", "i4"),
        ("matches", "i4"),
        ("approved", "i4"),
        ("rejected", "i4"),
        ("gold_answers", "i4"),
        ("gold_score", "f8"),
        ("merit", "f8"),  # faded sums, each with its total weight
        ("weight", "f8"),
        ("recent_merit", "f8"),
        ("recent_weight", "f8"),
        ("gold_merit", "f8"),
        ("gold_weight", "f8"),
        ("polish", "f8"),
        ("quality", "f8"),  # estimates from the sums: 0 is the crowd's average
        ("uncertainty", "f8"),
        ("marks", "i8", (MARKS,)),  # bit n: the mark is on the answer given n answers ago
        ("suspicions", "i4"),
        ("overruled", "i4"),
        ("partner", "i4"),  # who the worker shares texts with, under a GROUP suspicion
        ("blocked", "?"),
    ]
)

# What is usual in the project. Norm n is `norms[2 * n]` over a total weight of `norms[2 * n + 1]`.
USUAL_AGREEMENT, USUAL_GOLD, USUAL_LENGTH, USUAL_TWINS, USUAL_FLUENCY = range(5)
NORMS = 5


class Book(NamedTuple):
    """The panel's arrays, as kernels take them."""

    answers: Array
    sentences: Array
    workers: Array
    texts: Array
    letters: Array  # UTF-8
    words: Array  # a hash for each token
    mentions: Array  # see `relevance`
    source_words: Array
    sentence_numbers: Array  # hash table: name -> number
    turns: Array  # hash table: (sentence, worker) -> latest answer, the answer that counts
    bigrams: Array  # hash table: see `fluency`
    norms: Array
    scripts: Array  # votes for each script
