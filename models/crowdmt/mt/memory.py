"""Learned sentences that are close to a new one, found through the phrase index."""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array
from crowdmt.arrays.kernel import inlined_step, lean_kernel, step
from crowdmt.mt.bitext import MARKS, WORD, Sides
from crowdmt.mt.kneser_ney import START
from crowdmt.mt.occurrences import TIERS, Chains, sample
from crowdmt.mt.phrase_store import PhraseStore

_CLUE_LENGTH = 2
_SLOTS = 1 << 10
_MAX_WORDS = 1000


class Reach(NamedTuple):
    """The bounds on the work for one sentence."""

    occurrences: int  # read for each clue
    compared: int  # pairs whose edit distance is worked out


class _Work(NamedTuple):
    positions: Array
    voters: Array  # a small cache of the pairs with most votes: [slot] holds the START position
    votes: Array
    distances: Array


@step
def _vote(sides: Sides, chains: Chains, words: Array, work: _Work) -> None:
    for slot in range(_SLOTS):
        work.votes[slot] = 0
    for start in range(len(words) - _CLUE_LENGTH + 1):
        for tier in range(TIERS):
            clue = words[start : start + _CLUE_LENGTH]
            found, total = sample(chains, sides.source, clue, tier, work.positions)
            for position in work.positions[:found]:
                while sides.source[position, WORD] != START:
                    position -= 1
                slot, vote = position % _SLOTS, 1 + 1 / total
                if work.voters[slot] == position or work.votes[slot] == 0:
                    work.voters[slot] = position
                    work.votes[slot] += vote
                elif work.votes[slot] < vote:
                    work.voters[slot], work.votes[slot] = position, vote


@inlined_step
def _similarity(words: Array, source: Array, start: int, distances: Array) -> float:
    """Between marked `words` and the sentence whose START is at `start`."""
    length, other = len(words) - MARKS, 0
    for index in range(length + 1):
        distances[index] = index
    while source[start + other + 1, WORD] >= 0:
        other += 1
        diagonal, distances[0] = distances[0], other
        for index in range(1, length + 1):
            replaced = diagonal + (words[index] != source[start + other, WORD])
            diagonal = distances[index]
            distances[index] = min(replaced, diagonal + 1, distances[index - 1] + 1)
    return 1 - distances[length] / max(length, other)  # type: ignore[no-any-return]


@lean_kernel
def _compare(
    sides: Sides, chains: Chains, words: Array, work: _Work, starts: Array, similarities: Array
) -> int:
    _vote(sides, chains, words, work)
    for rank in range(len(starts)):
        best = 0
        for slot in range(_SLOTS):
            if work.votes[slot] > work.votes[best]:
                best = slot
        if work.votes[best] == 0:
            return rank
        work.votes[best], starts[rank] = 0, work.voters[best]
        similarities[rank] = _similarity(words, sides.source, starts[rank], work.distances)
    return len(starts)


def closest(store: PhraseStore, words: Array, reach: Reach) -> tuple[Array, Array]:
    """Pairs like `words`, which stand between marks, and how alike; best, then newest, first."""
    work = _Work(
        np.empty(reach.occurrences, np.int64),
        np.zeros(_SLOTS, np.int64),
        np.empty(_SLOTS),
        np.empty(len(words), np.int64),
    )
    starts, similarities = np.empty(reach.compared, np.int64), np.empty(reach.compared)
    count = 0
    if MARKS < len(words) <= _MAX_WORDS:
        sides, chains = store.bitext.view, store.occurrences.view
        count = _compare(sides, chains, words, work, starts, similarities)
    order = np.lexsort((-starts[:count], -similarities[:count]))
    return store.bitext.source.pairs_at(starts[order]), similarities[order]
