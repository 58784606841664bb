"""Where each source phrase occurs, newest first.

Every n-gram of up to `INDEXED` tokens has a doubly linked chain through its positions, so adding
or removing a pair costs the same at any size. A longer phrase is found along the chain of its
rarest n-gram. Each tier has its own chains, so that a large import cannot bury the edits.

Layout: `heads` maps an n-gram's key to its count and newest position, packed in one integer.
`chains[position]` holds the older and the newer neighbour for each length; position 0 is no one's.
"""

from typing import NamedTuple, Self

import numpy as np

from crowdmt.arrays.columns import Array, Rows, chunks
from crowdmt.arrays.kernel import inlined_step, lean_kernel, step
from crowdmt.arrays.table import HashTable, combine, count_of, insert, seed
from crowdmt.mt.bitext import WORD, Side
from crowdmt.state import State

CORPUS_TIER, PROJECT_TIER, EDIT_TIER = range(3)
TIERS = 3
INDEXED = 3
MAX_STEPS = 1000

_OLDER, _NEWER = 0, 1
_NONE = 0
_COUNT_SHIFT = 32
_POSITION_MASK = (1 << _COUNT_SHIFT) - 1
_TOKENS_PER_CHUNK = 1 << 15


class Chains(NamedTuple):
    heads: Array
    links: Array  # [position, n-gram length - 1, older or newer]


@inlined_step
def _link(chains: Chains, slot: int, position: int, level: int) -> None:
    newest = chains.heads[slot, 1] & _POSITION_MASK
    # Stored one higher, so that zero can mean none.
    chains.links[position + 1, level, _OLDER] = newest
    chains.links[position + 1, level, _NEWER] = _NONE
    chains.links[newest, level, _NEWER] = position + 1
    chains.heads[slot, 1] += (1 << _COUNT_SHIFT) + position + 1 - newest


@inlined_step
def _unlink(chains: Chains, slot: int, position: int, level: int) -> None:
    older = chains.links[position + 1, level, _OLDER]
    newer = chains.links[position + 1, level, _NEWER]
    chains.links[older, level, _NEWER] = newer
    chains.links[newer, level, _OLDER] = older
    chains.heads[slot, 1] -= 1 << _COUNT_SHIFT
    if newer == _NONE:
        chains.heads[slot, 1] += older - (position + 1)


@lean_kernel
def _index(
    chains: Chains, tokens: Array, starts: Array, pairs: Array, tiers: Array, sign: int
) -> None:
    for row, pair in enumerate(pairs):
        for position in range(starts[pair], starts[pair + 1]):
            key = seed(tiers[row])
            for level in range(min(INDEXED, starts[pair + 1] - position)):
                key = combine(key, tokens[position + level, WORD])
                slot = insert(chains.heads, key)
                if sign > 0:
                    _link(chains, slot, position, level)
                else:
                    _unlink(chains, slot, position, level)


@step
def sample(
    chains: Chains, tokens: Array, phrase: Array, tier: int, positions: Array
) -> tuple[int, float]:
    """Fill `positions` with the newest occurrences: how many it got, and how many there are.

    The second figure is an estimate only for a long phrase whose chain was not read to its end.
    """
    indexed = min(len(phrase), INDEXED)
    rarest, shift = 0, 0
    for start in range(len(phrase) - indexed + 1):
        key = seed(tier)
        for offset in range(indexed):
            key = combine(key, phrase[start + offset])
        head = count_of(chains.heads, key)
        if start == 0 or head < rarest:
            rarest, shift = head, start
    found = steps = 0
    link = rarest & _POSITION_MASK
    while link != _NONE and found < len(positions) and steps < MAX_STEPS:
        position = link - 1 - shift
        matches = position >= 0 and position + len(phrase) <= len(tokens)
        if matches and len(phrase) > indexed:
            for offset in range(len(phrase)):
                matches &= tokens[position + offset, WORD] == phrase[offset]
        if matches:
            positions[found] = position
            found += 1
        steps += 1
        link = chains.links[link, indexed - 1, _OLDER]
    return found, (rarest >> _COUNT_SHIFT) * found / max(steps, 1)


@lean_kernel
def _sample(chains: Chains, tokens: Array, phrase: Array, tier: int, positions: Array) -> int:
    return sample(chains, tokens, phrase, tier, positions)[0]


class Occurrences:
    def __init__(self) -> None:
        self.heads = HashTable()
        self._links = Rows(width=2 * INDEXED)

    @property
    def view(self) -> Chains:
        return Chains(self.heads.slots, self._links.view.reshape(-1, INDEXED, 2))

    def count(self, side: Side, pairs: Array, tiers: Array, sign: int) -> None:
        """Index pairs (sign 1), or take indexed pairs out (sign -1)."""
        tokens, starts = side.tokens.view, side.starts.view
        self._links.grow_to(len(tokens) + 1)
        sizes = starts[pairs + 1] - starts[pairs]
        for chunk in chunks(sizes, _TOKENS_PER_CHUNK):
            self.heads.reserve(INDEXED * int(sizes[chunk].sum()))
            _index(self.view, tokens, starts, pairs[chunk], tiers[chunk], sign)

    def find(self, side: Side, phrase: Array, tier: int) -> Array:
        """The positions of a phrase's newest occurrences."""
        positions = np.empty(MAX_STEPS, np.int64)
        return positions[: _sample(self.view, side.tokens.view, phrase, tier, positions)]

    def state(self) -> State:
        return {"heads": self.heads.state(), "links": self._links.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        occurrences = cls()
        occurrences.heads = HashTable.from_state(state["heads"])
        occurrences._links = Rows.from_state(state["links"])
        return occurrences
