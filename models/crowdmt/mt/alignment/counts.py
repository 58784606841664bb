"""The alignment model: integer counts of the links and jumps in accepted alignments."""

from typing import NamedTuple, Self

import numpy as np

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.arrays.kernel import inlined_step, lean_kernel
from crowdmt.arrays.table import HashTable
from crowdmt.mt.alignment.hmm import FAR, count_jumps
from crowdmt.mt.alignment.lexicon import Lexicon
from crowdmt.mt.alignment.links import UNALIGNED, row_numbers
from crowdmt.state import State

FULL_LINK = 20
"""The weight of a link that both directions chose."""
HALF_LINK = 1
"""The weight of a link that only one of them chose."""


class Side(NamedTuple):
    """One language's half of some pairs: word ids, and the position that each token chose."""

    words: Ragged
    choices: Array

    def take(self, rows: Array) -> "Side":
        choices = Ragged(self.choices, self.words.offsets).take(rows)
        return Side(self.words.take(rows), choices.values)


@inlined_step
def link_key(source: int, target: int) -> int:
    return ((source + 1) << 32) + target


@lean_kernel
def _link_keys(sources: Array, targets: Array, keys: Array) -> None:
    for link in range(len(keys)):
        keys[link] = link_key(sources[link], targets[link])


def weighted_links(source: Side, target: Side) -> tuple[Array, Array, Array]:
    """The source token, target token and weight of each link that either direction chose."""
    to_target, to_source = _chosen_tokens(source, target), _chosen_tokens(target, source)
    sources, targets = (np.flatnonzero(side.choices != UNALIGNED) for side in (source, target))
    agreed = to_source[to_target[sources]] == sources
    targets = targets[to_target[to_source[targets]] != targets]
    weights = np.full(len(sources) + len(targets), HALF_LINK)
    weights[: len(sources)][agreed] = FULL_LINK
    return (
        np.concatenate((sources, to_source[targets])),
        np.concatenate((to_target[sources], targets)),
        weights,
    )


def _chosen_tokens(side: Side, other: Side) -> Array:
    chosen = other.words.offsets[row_numbers(side.words)] + side.choices
    return np.where(side.choices == UNALIGNED, UNALIGNED, chosen)


class LinkCounts:
    """`links` holds the weight of each pair of words, and of each pair of stems.

    `jumps`, `tokens` and `lexicons` have an entry for the source and one for the target.
    """

    def __init__(self) -> None:
        self.lexicons = (Lexicon(), Lexicon())
        self.links = HashTable()
        self.jumps = np.zeros((2, FAR + 1), np.int64)
        self.tokens = np.zeros(2, np.int64)

    def count(self, source: Side, target: Side, sign: int) -> None:
        """Add aligned pairs, or with a `sign` of -1 take them back."""
        *ends, weights = weighted_links(source, target)
        weights = np.tile(sign * weights, 2)
        linked_units = []
        for index, side in enumerate((source, target)):
            lexicon, words = self.lexicons[index], side.words.values
            units = np.stack((words, lexicon.stems.view[words])).astype(np.int64)
            linked_units.append(units[:, ends[index]].ravel())
            np.add.at(lexicon.uses.view, units.ravel(), sign)
            np.add.at(lexicon.linked.view, linked_units[-1], weights)
            count_jumps(side.choices, side.words.offsets, sign, self.jumps[index])
            self.tokens[index] += sign * len(words)
        keys = np.empty(len(weights), np.int64)
        _link_keys(linked_units[0], linked_units[1], keys)
        keys, places = np.unique(keys, return_inverse=True)
        rows = self.links.locate(keys, add=True)
        self.links.slots[rows, 1] += np.bincount(places, weights).astype(np.int64)

    def state(self) -> State:
        source, target = self.lexicons
        return {
            "source": source.state(),
            "target": target.state(),
            "links": self.links.state(),
            "jumps": self.jumps,
            "tokens": self.tokens,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        counts = cls()
        counts.lexicons = (Lexicon.from_state(state["source"]), Lexicon.from_state(state["target"]))
        counts.links = HashTable.from_state(state["links"])
        counts.jumps, counts.tokens = state["jumps"], state["tokens"]
        return counts
