"""The best different translations in a search graph, by A* from its end to its root.

The heuristic is exact, being each hypothesis's own score. A tail is the part of a derivation from
some hypothesis to the end. Of tails that read the same from the same node, only the best goes on,
so other ways of cutting the same words into phrases cost almost nothing.
"""

from typing import NamedTuple

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.heap import ENTRY, drop_top, push
from crowdmt.arrays.kernel import inlined_step, lean_kernel, step
from crowdmt.arrays.table import HashTable, combine, insert, seed
from crowdmt.mt.features import MODELS, SEARCH_FEATURES, WORD_MODEL
from crowdmt.mt.hypotheses import HYPOTHESIS, NONE, ROOT, Pool, Scorer, extend
from crowdmt.mt.search import EDGE, Beam, Lattice, Sentence, search
from crowdmt.mt.transitions import STATE_SIZE, make_cache

MAX_JUMP = 6
_TAILS_PER_STEP = 12
# Against hypotheses that lost a recombination, so that a list starts with the single best.
_TIE_BREAK = 0.01

_TAIL = np.dtype(
    [("text", np.int64), ("score", np.float64), ("hypothesis", np.int32), ("rest", np.int32)]
)


class Derivations(NamedTuple):
    """The best comes first, and the rest nearly in order: recombination overlooks some features."""

    options: Ragged  # in target order
    features: Array  # the search features
    scores: Array


class Text(NamedTuple):
    """Sentences of at least one word, each laid out as a `Sentence`."""

    starts: Array
    ends: Array
    first_options: Array
    reach: Array


class _Tails(NamedTuple):
    tails: Array
    heap: Array
    seen: Array
    wanted: int  # derivations of each sentence


@step
def _replay(
    scorer: Scorer,
    pool: Pool,
    tails: Array,
    tail: int,
    span: tuple[int, int],
    found: Derivations,
    rank: int,
) -> None:
    """Score a derivation afresh, in the spare hypotheses at the end of the pool."""
    size, parent = found.options.offsets[rank], ROOT
    index = len(pool.hypotheses) - 1
    while tail != NONE:
        new = pool.hypotheses[index]
        new["parent"] = parent
        new["option"] = pool.hypotheses[tails[tail]["hypothesis"]]["option"]
        extend(scorer, pool, index, span[0], span[1])
        for feature in range(SEARCH_FEATURES):
            found.features[rank, feature] += pool.features[feature]
        found.options.values[size] = new["option"]
        found.scores[rank] = new["score"]
        size, parent, index, tail = size + 1, index, index - 1, tails[tail]["rest"]
    found.options.offsets[rank + 1] = size


@inlined_step
def _trace_back(
    scorer: Scorer,
    sentence: Sentence,
    lattice: Lattice,
    node: int,
    work: _Tails,
    found: Derivations,
    rank: int,
) -> int:
    """Add the derivations that end at `node` from row `rank` on, and return the next row."""
    hypotheses, words, tails = lattice.pool.hypotheses, scorer.tokens[WORD_MODEL], work.tails
    rest, text, score = NONE, seed(sentence.start), 0.0
    made, size, last_rank = 0, 0, rank + work.wanted
    while True:
        handicap = 0.0
        while node != NONE and made < len(tails):
            tail = tails[made]
            tail["hypothesis"], tail["rest"], tail["text"] = node, rest, text
            tail["score"] = score + hypotheses[node]["score"]
            size = push(work.heap, size, tail["score"] - handicap, made)
            handicap = _TIE_BREAK
            made += 1
            node = hypotheses[node]["rival"] if work.wanted > 1 else NONE
        if size == 0 or rank == last_rank:
            return rank
        rest = work.heap[0]["item"]
        size = drop_top(work.heap, size)
        last = hypotheses[tails[rest]["hypothesis"]]
        candidate, text = scorer.options[last["option"]]["candidate"], tails[rest]["text"]
        for position in range(words.offsets[candidate + 1] - 1, words.offsets[candidate] - 1, -1):
            text = combine(text, words.values[position])
        slot = insert(work.seen, combine(text, last["parent"]))
        work.seen[slot, 1] += 1
        node = NONE
        if work.seen[slot, 1] == 1 and last["parent"] == ROOT:
            _replay(scorer, lattice.pool, tails, rest, (sentence.start, sentence.end), found, rank)
            rank += 1
        elif work.seen[slot, 1] == 1:
            node = last["parent"]
            score = tails[rest]["score"] - hypotheses[node]["score"]


@lean_kernel
def _decode(
    scorer: Scorer, text: Text, beam: Beam, lattice: Lattice, work: _Tails, found: Derivations
) -> int:
    rank = 0
    for index in range(len(text.starts)):
        sentence = Sentence(text.starts[index], text.ends[index], text.first_options, text.reach)
        node = search(scorer, sentence, beam, lattice)
        rank = _trace_back(scorer, sentence, lattice, node, work, found, rank)
    return rank


def make_lattice(words: int, longest_phrase: int, beam: Beam) -> Lattice:
    """Room to decode sentences of up to this many words, one after another."""
    hypotheses = (words + 1) * (beam.pops + 1)
    edges = longest_phrase * beam.pops * (MAX_JUMP + 1)
    pool = Pool(
        np.empty(hypotheses, HYPOTHESIS),
        np.empty((hypotheses, MODELS, STATE_SIZE), np.int32),
        make_cache(words),
        np.empty(SEARCH_FEATURES),
    )
    return Lattice(
        pool,
        np.empty((words + 1, beam.pops), np.int32),
        np.empty(words + 1, np.int32),
        np.empty((words + 1, words + 1), np.float32),
        np.empty(edges, EDGE),
        np.empty(edges, ENTRY),
    )


def decode(scorer: Scorer, text: Text, beam: Beam, lattice: Lattice, count: int) -> Derivations:
    """Up to `count` derivations of each sentence in turn, no two of one with the same words."""
    length, rows = int((text.ends - text.starts).sum()), count * len(text.starts)
    room = length if count == 1 else length * (count * _TAILS_PER_STEP + beam.pops)
    seen = HashTable.with_room(room)
    work = _Tails(np.empty(room, _TAIL), np.empty(room, ENTRY), seen.slots, count)
    options = Ragged(np.empty(count * length, np.int32), np.zeros(rows + 1, np.int64))
    found = Derivations(options, np.zeros((rows, SEARCH_FEATURES)), np.empty(rows))
    rows = _decode(scorer, text, beam, lattice, work, found)
    options = Ragged(options.values[: options.offsets[rows]], options.offsets[: rows + 1])
    return Derivations(options, found.features[:rows], found.scores[:rows])
