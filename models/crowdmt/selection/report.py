"""Totals over the whole pool, for people. Each takes time in proportion to the pool."""

from typing import NamedTuple, SupportsInt

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.selection.junk import FIRST_SCRIPT, NOT_TEXT, TOO_LONG
from crowdmt.selection.ngrams import COVERED
from crowdmt.selection.patterns import WORD_WORTH
from crowdmt.selection.sentences import Sentences


class Coverage(NamedTuple):
    """The shares of the pool's running text that are translated or under way somewhere."""

    words: float
    bigrams: float
    trigrams: float


def coverage(sentences: Sentences) -> Coverage:
    usable = sentences.usable_kinds()[sentences["kind"]]
    pool, ngrams = np.flatnonzero(usable & (sentences["copies"] > 0)), sentences.ngrams
    is_covered = ngrams.counts.table[:, COVERED] > 0
    words, bigrams, trigrams = (ngrams.of_order(pool, order).values for order in (1, 2, 3))
    words = words[ngrams.worths[words] == WORD_WORTH]
    return Coverage(
        *(int(is_covered[ids].sum()) / max(len(ids), 1) for ids in (words, bigrams, trigrams))
    )


def fates(waiting: Array, sentences: Sentences) -> dict[str, int]:
    """How many waiting texts are available or passed over, given the sentence of each."""
    kinds = sentences["kind"][waiting]
    usable = sentences.usable_kinds()[kinds]
    covered = usable & (sentences["covers"][waiting] > 0)
    reserved = usable & ~covered & (sentences["reserved"][sentences.families.view[waiting]] > 0)
    others = waiting[usable & ~covered & ~reserved]
    distinct = np.flatnonzero(np.bincount(others))
    unheld = distinct[sentences.held(distinct) == 0]
    available = np.count_nonzero(
        np.bincount(sentences.families.view[unheld[sentences.is_open(unheld)]])
    )
    counts: dict[str, SupportsInt] = {
        "available": available,
        "covered": np.count_nonzero(covered),
        "reserved": np.count_nonzero(reserved),
        "repeats": len(others) - len(unheld),
        "near_repeats": len(unheld) - available,
        "not_text": np.count_nonzero(kinds == NOT_TEXT),
        "wrong_script": np.count_nonzero(~usable & (kinds >= FIRST_SCRIPT)),
        "too_long": np.count_nonzero(kinds == TOO_LONG),
    }
    return {name: int(count) for name, count in counts.items()}
