"""Learned sentences that are close to a new one, found through the phrase index."""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.kernel import inlined_step, lean_kernel, step
from crowdmt.arrays.table import HashTable
from crowdmt.mt.batch import Batch
from crowdmt.mt.bitext import MARKS, WORD, Sides
from crowdmt.mt.candidates import Candidates
from crowdmt.mt.kneser_ney import START
from crowdmt.mt.occurrences import TIERS, Chains, sample
from crowdmt.mt.phrase_store import PhraseStore

_CLUE_LENGTH = 2
_SLOTS = 1 << 10
_MAX_WORDS = 1000
_LEAST_USEFUL = 0.5


class Reach(NamedTuple):
    """The bounds on the work for one sentence."""

    occurrences: int  # read for each clue
    compared: int  # pairs whose edit distance is worked out


_DECODING_REACH = Reach(occurrences=20, compared=5)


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
    sides: Sides, chains: Chains, sentences: Ragged, work: _Work, starts: Array, similarities: Array
) -> None:
    for row in range(len(starts)):
        words = sentences.values[sentences.offsets[row] : sentences.offsets[row + 1]]
        if not MARKS < len(words) < len(work.distances):
            continue
        _vote(sides, chains, words, work)
        for rank in range(starts.shape[1]):
            best = 0
            for slot in range(_SLOTS):
                if work.votes[slot] > work.votes[best]:
                    best = slot
            if work.votes[best] == 0:
                break
            work.votes[best], start = 0, work.voters[best]
            starts[row, rank] = start
            similarities[row, rank] = _similarity(words, sides.source, start, work.distances)


def closest(store: PhraseStore, batch: Batch, reach: Reach) -> tuple[Array, Array]:
    """For each sentence, a row of pairs and a row of their similarities: best, then newest, first.

    A row that is not full ends in similarities of zero.
    """
    work = _Work(
        np.empty(reach.occurrences, np.int64),
        np.zeros(_SLOTS, np.int64),
        np.empty(_SLOTS),
        np.empty(_MAX_WORDS, np.int64),
    )
    sentences = Ragged(batch.ids, np.append(0, batch.ends + 1))
    starts = np.zeros((len(batch), reach.compared), np.int64)
    similarities = np.zeros(starts.shape)
    _compare(store.bitext.view, store.occurrences.view, sentences, work, starts, similarities)
    order = np.arange(len(batch))[:, None], np.lexsort((-starts, -similarities))
    return store.bitext.source.pairs_at(starts[order]), similarities[order]


def support(store: PhraseStore, batch: Batch, candidates: Candidates, places: Array) -> Array:
    """For each place, how many of its words are in the translations of close sentences.

    A word counts by the cube of the sentence's similarity, so that only a close match has much say.
    """
    pairs, similarities = closest(store, batch, _DECODING_REACH)
    rows, ranks = np.nonzero(similarities >= _LEAST_USEFUL)
    targets = store.bitext.target.words(pairs[rows, ranks])
    table = HashTable()
    slots = table.locate(_keys(rows, targets), add=True)
    says = np.zeros(len(table.slots))  # the last row is nobody's, and is what ABSENT indexes
    np.maximum.at(says, slots, np.repeat(similarities[rows, ranks] ** 3, targets.lengths()))

    sentence_at = np.cumsum(batch.ids == START) - 1
    matched = np.flatnonzero(np.isin(sentence_at, rows)[places["start"]])
    words = candidates.words.take(places["candidate"][matched])
    found = says[table.locate(_keys(sentence_at[places["start"][matched]], words))]
    return np.bincount(np.repeat(matched, words.lengths()), found, len(places))


def _keys(sentences: Array, words: Ragged) -> Array:
    return np.asarray((np.repeat(sentences, words.lengths()) + 1) << 32 | words.values)
