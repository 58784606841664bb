"""The distinct sentences of U and L, and whether each may be picked."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged
from crowdmt.arrays.table import HashTable, row_keys
from crowdmt.selection.junk import FIRST_SCRIPT, JunkFilter
from crowdmt.selection.ngrams import NgramTable
from crowdmt.selection.repeats import Families
from crowdmt.state import State
from crowdmt.text.tokens import count_words
from crowdmt.text.vocabulary import Vocabulary

_COLUMNS = {
    "words": np.int32,
    "kind": np.int16,
    "copies": np.int32,
    "taken": np.int32,
    "covers": np.int32,
    "claims": np.int32,  # kept by a family's first sentence, for all of them
    "reserved": np.int32,  # the same, for the claims that dev and test sets make
    "asked": np.bool_,
    "by_kind": np.int64,
}


class Sentences:
    """Texts with the same tokens are one sentence.

    A sentence has `copies` in the pool, some of which are `taken`, and `covers` translations. It
    counts in L once for each translation, or once while it is taken and has none. Until then it
    counts in U, once for each copy.
    """

    def __init__(self, language: str | None = None) -> None:
        self.vocabulary = Vocabulary()
        self.ngrams = NgramTable()
        self.families = Families()
        self.junk = JunkFilter(language)
        self._ids = HashTable()
        self._columns = {name: Column(dtype) for name, dtype in _COLUMNS.items()}

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, column: str) -> Array:
        return self._columns[column].view

    def intern(self, texts: Sequence[str]) -> Array:
        """The sentence of each text, made if it is new."""
        tokens = self.vocabulary.encode(texts)
        ids, new = self._ids.number(row_keys(tokens))
        if len(new):
            self._append(tokens.take(new), np.array([count_words(texts[index]) for index in new]))
        return ids.astype(np.int64)

    def _append(self, tokens: Ragged, words: Array) -> None:
        self._columns["words"].extend(words)
        self._columns["kind"].extend(self.junk.judge(tokens, self.vocabulary))
        self._columns["by_kind"].grow_to(self.junk.kinds)
        for name in ("copies", "taken", "covers", "claims", "reserved", "asked"):
            self._columns[name].grow_to(len(self))
        self.families.append(tokens, self.junk.token_kinds[tokens.values] >= FIRST_SCRIPT, words)
        self.ngrams.append(tokens, self.junk.token_kinds)

    def change(self, column: str, sentences: Array, by: Array | int) -> bool:
        """Add to a count of sentences that are all different. Says whether any left L."""
        in_pool, held = self._shares(sentences)
        was_demand = column == "copies" and self.is_demand(sentences)
        self[column][sentences] += by
        now_in_pool, now_held = self._shares(sentences)
        self.ngrams.count(sentences, now_in_pool - in_pool, now_held - held)
        self.claim(sentences, now_held - held)
        if column == "copies":
            np.add.at(self["by_kind"], self["kind"][sentences], by)
            self.ngrams.demand(sentences, self.is_demand(sentences).astype(np.int32) - was_demand)
        return bool((now_held < held).any())

    def claim(self, sentences: Array, times: Array) -> None:
        """Keep the sentences and their near repeats from being picked, or stop doing so."""
        np.add.at(self["claims"], self.families.view[sentences], times)

    def reserve(self, sentences: Array, times: int) -> None:
        """A `claim` for a dev or test set, which reports count apart."""
        self.claim(sentences, np.full(len(sentences), times))
        np.add.at(self["reserved"], self.families.view[sentences], times)

    def held(self, sentences: Array) -> Array:
        """How often each counts in L."""
        return np.asarray(np.maximum(self["taken"][sentences], self["covers"][sentences]))

    def is_demand(self, sentences: Array) -> Array:
        """Whether each is text from the pool, translated yet or not."""
        is_text = self["kind"][sentences] >= FIRST_SCRIPT
        return np.asarray(is_text & (self["copies"][sentences] > 0))

    def _shares(self, sentences: Array) -> tuple[Array, Array]:
        held = self.held(sentences)
        waiting = (held == 0) & (self["kind"][sentences] >= FIRST_SCRIPT)
        return self["copies"][sentences] * waiting, held

    def usable_kinds(self) -> Array:
        return self.junk.usable(self["by_kind"])

    def is_open(self, sentences: Array) -> Array:
        """Whether each is in the pool, is no junk, and has no near repeat in L or set aside."""
        is_open = self.usable_kinds()[self["kind"][sentences]]
        is_open &= self["copies"][sentences] > 0
        is_open &= self["claims"][self.families.view[sentences]] == 0
        return np.asarray(is_open)

    def state(self) -> State:
        return {
            "vocabulary": self.vocabulary.state(),
            "ngrams": self.ngrams.state(),
            "families": self.families.state(),
            "junk": self.junk.state(),
            "ids": self._ids.state(),
            "columns": {name: column.state() for name, column in self._columns.items()},
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        sentences = cls()
        sentences.vocabulary = Vocabulary.from_state(state["vocabulary"])
        sentences.ngrams = NgramTable.from_state(state["ngrams"])
        sentences.families = Families.from_state(state["families"])
        sentences.junk = JunkFilter.from_state(state["junk"])
        sentences._ids = HashTable.from_state(state["ids"])
        sentences._columns = {name: Column.from_state(state["columns"][name]) for name in _COLUMNS}
        return sentences
