"""All that is learned from word links. Phrase pairs are not stored, but read off on demand."""

from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, chunks
from crowdmt.arrays.table import HashTable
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


class PhraseStore:
    """A pair counts while it has at least one link, so setting no links takes it out."""

    def __init__(self) -> None:
        self.bitext = Bitext()
        self.occurrences = Occurrences()
        self.lexicon = HashTable()
        self.operations = KneserNey(operations.ORDER)
        self._tiers = Column(np.int8)

    def extend(self, sources: Ragged, targets: Ragged, origin: Origin) -> None:
        self.bitext.extend(sources, targets)
        self._tiers.extend(np.full(sources.rows, _TIER_OF[origin]))

    def set_links(self, pairs: Array, links: Ragged) -> None:
        """Replace the links of pairs, none of them named twice."""
        for chunk in chunks(self.bitext.source.lengths(pairs), _TOKENS_PER_CHUNK):
            self._relink(pairs[chunk], links.take(np.arange(chunk.start, chunk.stop)))

    def _relink(self, pairs: Array, links: Ragged) -> None:
        had_links, has_links = self.bitext.links(pairs).lengths() > 0, links.lengths() > 0
        self._count_links(pairs[had_links], -1)
        self.bitext.set_links(pairs, links)
        self._count_links(pairs[has_links], 1)
        # A realigned pair keeps its place in the index, and so its age.
        self._index(pairs[had_links & ~has_links], -1)
        self._index(pairs[has_links & ~had_links], 1)

    def _count_links(self, pairs: Array, sign: int) -> None:
        if len(pairs):
            count_pairs(self.lexicon, self.bitext, pairs, sign)
            self.operations.count(operations.operations_of(self.bitext, pairs), sign)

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
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        store = cls()
        store.bitext = Bitext.from_state(state["bitext"])
        store.occurrences = Occurrences.from_state(state["occurrences"])
        store.lexicon = HashTable.from_state(state["lexicon"])
        store.operations = KneserNey.from_state(state["operations"])
        store._tiers = Column.from_state(state["tiers"])
        return store
