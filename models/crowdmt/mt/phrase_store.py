"""All that is learned from word links. Phrase pairs are not stored, but read off on demand."""

from functools import partial
from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, chunks
from crowdmt.arrays.table import HashTable
from crowdmt.arrays.threads import side_by_side
from crowdmt.mt import operations
from crowdmt.mt.bitext import Bitext
from crowdmt.mt.kneser_ney import KneserNey
from crowdmt.mt.lexicon import count_pairs
from crowdmt.mt.occurrences import CORPUS_TIER, EDIT_TIER, PROJECT_TIER, Occurrences
from crowdmt.mt.origin import Origin
from crowdmt.state import State

_TIER_OF = {
    Origin.CORPUS: CORPUS_TIER,
    Origin.CROWD: PROJECT_TIER,
    Origin.LEAD: PROJECT_TIER,
    Origin.EDIT: EDIT_TIER,
}
_TOKENS_PER_CHUNK = 1 << 20
MAX_MODELLED_WORDS = 8_000_000
"""To bound its memory, the operation model takes no corpus pairs once this much is linked."""


class PhraseStore:
    """A pair counts while it has at least one link, so setting no links takes it out."""

    def __init__(self) -> None:
        self.bitext = Bitext()
        self.occurrences = Occurrences()
        self.lexicon = HashTable()
        self.operations = KneserNey(operations.ORDER)
        self._tiers = Column(np.int8)
        self._is_modelled = Column(np.bool_)
        self.source_tokens = self.target_tokens = 0

    @property
    def length_ratio(self) -> float:
        """Target words for each source word."""
        return (self.target_tokens + 1) / (self.source_tokens + 1)

    def extend(self, sources: Ragged, targets: Ragged, origin: Origin) -> None:
        self.bitext.extend(sources, targets)
        self._tiers.extend(np.full(sources.rows, _TIER_OF[origin]))
        self._is_modelled.grow_to(len(self._tiers))

    def set_links(self, pairs: Array, links: Ragged) -> None:
        """Replace the links of pairs, none of them named twice."""
        for chunk in chunks(self.bitext.source.lengths(pairs), _TOKENS_PER_CHUNK):
            self._relink(pairs[chunk], links.take(np.arange(chunk.start, chunk.stop)))

    def _relink(self, pairs: Array, links: Ragged) -> None:
        had_links, has_links = self.bitext.links(pairs).lengths() > 0, links.lengths() > 0
        self._count_links(pairs[had_links], -1)
        self.bitext.set_links(pairs, links)
        self._admit(pairs[has_links & ~had_links])
        # A realigned pair keeps its place in the index, and so its age.
        self._index(pairs[had_links & ~has_links], -1)
        side_by_side(
            len(pairs),
            partial(self._count_links, pairs[has_links], 1),
            partial(self._index, pairs[has_links & ~had_links], 1),
        )

    def _admit(self, pairs: Array) -> None:
        words = self.target_tokens + np.cumsum(self.bitext.target.lengths(pairs))
        is_corpus = self._tiers.view[pairs] == CORPUS_TIER
        self._is_modelled.view[pairs] = ~is_corpus | (words <= MAX_MODELLED_WORDS)

    def _count_links(self, pairs: Array, sign: int) -> None:
        if len(pairs):
            self.source_tokens += sign * int(self.bitext.source.lengths(pairs).sum())
            self.target_tokens += sign * int(self.bitext.target.lengths(pairs).sum())
            rows = operations.operations_of(self.bitext, pairs[self._is_modelled.view[pairs]])
            side_by_side(
                len(pairs),
                partial(count_pairs, self.lexicon, self.bitext, pairs, sign),
                partial(self.operations.count, rows, sign),
            )

    def _index(self, pairs: Array, sign: int) -> None:
        if len(pairs):
            tiers = self._tiers.view[pairs].astype(np.int64)
            self.occurrences.count(self.bitext.source, pairs, tiers, sign)

    def state(self) -> State:
        return {
            "bitext": self.bitext.state(),
            "occurrences": self.occurrences.state(),
            "lexicon": self.lexicon.state(),
            "operations": self.operations.state(),
            "tiers": self._tiers.state(),
            "is_modelled": self._is_modelled.state(),
            "words": [self.source_tokens, self.target_tokens],
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        store = cls()
        store.bitext = Bitext.from_state(state["bitext"])
        store.occurrences = Occurrences.from_state(state["occurrences"])
        store.lexicon = HashTable.from_state(state["lexicon"])
        store.operations = KneserNey.from_state(state["operations"])
        store._tiers = Column.from_state(state["tiers"])
        store._is_modelled = Column.from_state(state["is_modelled"])
        store.source_tokens, store.target_tokens = state["words"]
        return store
