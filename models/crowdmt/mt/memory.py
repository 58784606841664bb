"""Finding the stored source sentences closest to a new one, at a cost that history cannot raise.

Each two adjacent words, sentence ends included, hash to a chain of the pairs that hold them, newest
first. A query follows its shortest chains for a fixed number of steps, and measures edit distance
to the pairs it met most often. So a match made only of very common phrases is found if recent.
"""

from typing import NamedTuple, Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged
from crowdmt.arrays.kernel import kernel
from crowdmt.arrays.table import combine
from crowdmt.state import State

MAX_STEPS = 1024
MAX_CANDIDATES = 24
MAX_TOKENS = 1000
"""Longer sentences are never looked up."""
_BALLOT_SLOTS = 2 * MAX_STEPS
_POSTINGS_PER_CHAIN = 4
_BOUNDARY = -2
_END = 0  # of a chain: postings are numbered from 1


class Match(NamedTuple):
    pair: int
    similarity: float
    """One less the word edit distance over the longer length."""


class _Chains(NamedTuple):
    newest: Array  # by chain: its latest posting
    lengths: Array  # by chain
    keys: Array  # by posting
    pairs: Array  # by posting
    older: Array  # by posting: the one before it in its chain


@kernel
def _hash_bigrams(words: Array, offsets: Array, keys: Array) -> None:
    """A row of n words has n + 1 keys."""
    for row in range(len(offsets) - 1):
        before = _BOUNDARY
        for token in range(offsets[row], offsets[row + 1] + 1):
            word = np.int64(words[token]) if token < offsets[row + 1] else _BOUNDARY
            keys[token + row] = (combine(combine(1, before), word) >> 33) & 0x7FFFFFFF
            before = word


@kernel
def _link(chains: _Chains, first_posting: int) -> None:
    for posting in range(first_posting, len(chains.keys)):
        chain = chains.keys[posting] % len(chains.newest)
        chains.older[posting] = chains.newest[chain]
        chains.newest[chain] = posting
        chains.lengths[chain] += 1


@kernel
def _vote(chains: _Chains, rarest_first: Array, ballots: Array) -> None:
    """Each row of `ballots` becomes one more than a pair's number, and the keys it shares."""
    steps = MAX_STEPS
    for key in rarest_first:
        posting = chains.newest[key % len(chains.newest)]
        for _ in range(steps // 2):  # always leave steps for the other keys' newest pairs
            if posting == _END:
                break
            if chains.keys[posting] == key:
                name = chains.pairs[posting] + 1
                slot = name * 40503 % _BALLOT_SLOTS
                while ballots[slot, 0] != name and ballots[slot, 0] != 0:
                    slot = (slot + 1) % _BALLOT_SLOTS
                ballots[slot, 0] = name
                ballots[slot, 1] += 1
            posting = chains.older[posting]
            steps -= 1


@kernel
def _shortlist(
    ballots: Array, length: int, offsets: Array, live: Array, pairs: Array, merits: Array
) -> None:
    for slot in range(len(ballots)):
        pair = ballots[slot, 0] - 1
        if pair < 0 or not live[pair]:
            continue
        other_length = offsets[pair + 1] - offsets[pair]
        merit = ballots[slot, 1] / (max(length, other_length) + abs(length - other_length) / 2)
        for place in range(len(pairs) - 1, -1, -1):
            if merits[place] > merit or (merits[place] == merit and pairs[place] > pair):
                break
            if place + 1 < len(pairs):
                pairs[place + 1], merits[place + 1] = pairs[place], merits[place]
            pairs[place], merits[place] = pair, merit


@kernel
def _measure(sentence: Array, sources: Ragged, pairs: Array, row: Array, out: Array) -> None:
    for place in range(len(pairs)):
        start, end = sources.offsets[pairs[place]], sources.offsets[pairs[place] + 1]
        for column in range(len(row)):
            row[column] = column
        for token in range(start, end):
            diagonal = row[0]
            row[0] += 1
            for column in range(1, len(row)):
                replaced = diagonal + (sources.values[token] != sentence[column - 1])
                diagonal = row[column]
                row[column] = min(replaced, min(diagonal, row[column - 1]) + 1)
        out[place] = 1 - row[len(sentence)] / max(len(sentence), end - start)


def _keys(sentences: Ragged) -> Array:
    keys = np.empty(len(sentences.values) + sentences.rows, np.int32)
    _hash_bigrams(sentences.values, sentences.offsets, keys)
    return keys


class FuzzyIndex:
    """An index over sentences that the caller stores, and whose removal the caller marks."""

    def __init__(self) -> None:
        self._columns = {name: Column(np.int32) for name in _Chains._fields}
        for column in self._columns.values():
            column.grow_to(1)

    def add(self, first: int, sources: Ragged) -> None:
        """Index rows of word ids as pairs `first`, `first + 1` and so on."""
        columns = self._columns
        unlinked = len(columns["keys"])
        columns["keys"].extend(_keys(sources))
        columns["pairs"].extend(np.repeat(first + np.arange(sources.rows), sources.lengths() + 1))
        postings = len(columns["keys"])
        columns["older"].grow_to(postings)
        if postings > _POSTINGS_PER_CHAIN * len(columns["newest"]):
            unlinked = 1
            for name in ("newest", "lengths"):
                columns[name] = Column(np.int32)
                columns[name].grow_to(postings)
        _link(self._chains(), unlinked)

    def closest(
        self, sentence: Array, sources: Ragged, live: Array, limit: int = 3, threshold: float = 0.5
    ) -> list[Match]:
        """The best matches among the `live` rows of `sources`, the newest first among equals."""
        chains = self._chains()
        if not 0 < len(sentence) <= MAX_TOKENS:
            return []
        keys = np.unique(_keys(Ragged(sentence, np.array([0, len(sentence)]))))
        order = np.argsort(chains.lengths[keys % len(chains.lengths)], kind="stable")
        ballots = np.zeros((_BALLOT_SLOTS, 2), np.int32)
        _vote(chains, keys[order], ballots)
        pairs, merits = np.full(MAX_CANDIDATES, -1), np.zeros(MAX_CANDIDATES)
        _shortlist(ballots, len(sentence), sources.offsets, live, pairs, merits)
        pairs = pairs[pairs >= 0]
        similarities = np.empty(len(pairs))
        _measure(sentence, sources, pairs, np.empty(len(sentence) + 1, np.int64), similarities)
        ranked = sorted(zip(similarities.tolist(), pairs.tolist(), strict=True), reverse=True)
        return [Match(pair, score) for score, pair in ranked[:limit] if score >= threshold]

    def _chains(self) -> _Chains:
        return _Chains(*(column.view for column in self._columns.values()))

    def state(self) -> State:
        return {name: column.state() for name, column in self._columns.items()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        index = cls()
        index._columns = {name: Column.from_state(state[name]) for name in _Chains._fields}
        return index
