"""The distinct sentences of U and L, and whether each may be picked."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged
from crowdmt.arrays.kernel import kernel
from crowdmt.arrays.table import ABSENT, HashTable
from crowdmt.selection.junk import FIRST_SCRIPT, JunkFilter, usable_kinds
from crowdmt.selection.ngrams import NgramTable, number_keys
from crowdmt.selection.repeats import Families, hash_span
from crowdmt.state import State
from crowdmt.text.tokens import count_words
from crowdmt.text.vocabulary import Vocabulary

_COLUMNS = {
    "words": np.int32,
    "kind": np.int16,
    "copies": np.int32,
    "held": np.int32,
    "held_in_family": np.int32,
    "by_kind": np.int64,
}


@kernel
def _hash_sentences(tokens: Array, offsets: Array, keys: Array) -> None:
    for row in range(len(keys)):
        keys[row] = hash_span(tokens, offsets[row], offsets[row + 1], np.int64(0))  # type: ignore[arg-type]


def _keys(tokens: Ragged) -> Array:
    keys = np.empty(tokens.rows, np.int64)
    _hash_sentences(tokens.values, tokens.offsets, keys)
    return keys


class Sentences:
    """Texts with the same tokens are one sentence.

    A sentence has `copies` in the pool, and is `held` once for each time that it is translated or
    under way. It counts in L as often as it is held, and in U once for each copy until it is held.
    """

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.ngrams = NgramTable()
        self.families = Families()
        self.junk = JunkFilter()
        self._ids = HashTable()
        self._columns = {name: Column(dtype) for name, dtype in _COLUMNS.items()}

    def __len__(self) -> int:
        return len(self._ids)

    def __getitem__(self, column: str) -> Array:
        return self._columns[column].view

    def find(self, texts: Sequence[str]) -> Array:
        """The sentences of those texts that are known."""
        rows = self._ids.locate(_keys(self.vocabulary.encode(texts, grow=False)))
        return np.asarray(self._ids.slots[rows[rows != ABSENT], 1] - 1)

    def intern(self, texts: Sequence[str]) -> Array:
        """The sentence of each text, made if it is new."""
        tokens = self.vocabulary.encode(texts)
        known = len(self)
        ids = np.empty(len(texts), np.int32)
        self._ids.reserve(len(texts))
        number_keys(self._ids.slots, _keys(tokens), ids)
        distinct, first_text = np.unique(ids, return_index=True)
        new = first_text[distinct >= known]
        if len(new):
            self._append(tokens.take(new), np.array([count_words(texts[index]) for index in new]))
        return ids.astype(np.int64)

    def _append(self, tokens: Ragged, words: Array) -> None:
        self._columns["words"].extend(words)
        self._columns["kind"].extend(self.junk.judge(tokens, self.vocabulary))
        self._columns["by_kind"].grow_to(self.junk.kinds)
        for name in ("copies", "held", "held_in_family"):
            self._columns[name].grow_to(len(self))
        self.families.append(tokens, self.junk.token_kinds[tokens.values] >= FIRST_SCRIPT, words)
        self.ngrams.append(tokens)

    def change(self, sentences: Array, *, copies: Array | int = 0, held: Array | int = 0) -> None:
        """Add to the counts of sentences that are all different."""
        before = self._in_pool(sentences)
        held = np.full(len(sentences), held, np.int32)
        self["copies"][sentences] += copies
        self["held"][sentences] += held
        np.add.at(self["held_in_family"], self.families.view[sentences], held)
        np.add.at(self["by_kind"], self["kind"][sentences], copies)
        self.ngrams.count(sentences, self._in_pool(sentences) - before, held)

    def _in_pool(self, sentences: Array) -> Array:
        waiting = (self["held"][sentences] == 0) & (self["kind"][sentences] >= FIRST_SCRIPT)
        return np.asarray(self["copies"][sentences] * waiting)

    def is_open(self, sentences: Array) -> Array:
        """Whether each is in the pool, is no junk, and has no near repeat in L."""
        is_open = usable_kinds(self["by_kind"])[self["kind"][sentences]]
        is_open &= self["copies"][sentences] > 0
        is_open &= self["held_in_family"][self.families.view[sentences]] == 0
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
