"""Families of near repeats, of which only one member is worth paying for.

Two sentences are near repeats if they differ only in case, numbers, markup and punctuation, or if
they are long and differ in one stretch of at most a tenth of their words. Such a stretch leaves
one end untouched, so a sentence is compared only with the latest that began or ended like it.
"""

from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, RaggedColumn
from crowdmt.arrays.kernel import kernel, step
from crowdmt.arrays.table import HashTable, combine, insert, seed
from crowdmt.state import State

_WORDS_PER_CHANGE = 10
_WHOLE, _BEGINNING, _END = range(3)
_KEYS_PER_SENTENCE = 3


@step
def _hash_span(words: Array, start: int, end: int, salt: int) -> int:
    key = combine(seed(salt), end - start)
    for position in range(start, end):
        key = combine(key, int(words[position]))
    return key


@kernel
def _differ_little(one: Array, other: Array) -> bool:
    shorter, longer = min(len(one), len(other)), max(len(one), len(other))
    before = after = 0
    while before < shorter and one[before] == other[before]:
        before += 1
    while before + after < shorter and one[-1 - after] == other[-1 - after]:
        after += 1
    return (longer - before - after) * _WORDS_PER_CHANGE <= longer


@kernel
def _assign(slots: Array, words: Array, offsets: Array, is_long: Array, families: Array) -> None:
    """Column 1 of `slots` holds a sentence's number plus one."""
    first = len(families) - len(is_long)
    for sentence in range(first, len(families)):
        start, end = offsets[sentence], offsets[sentence + 1]
        whole = insert(slots, _hash_span(words, start, end, _WHOLE))
        if slots[whole, 1] != 0:
            families[sentence] = families[slots[whole, 1] - 1]
            continue
        slots[whole, 1] = sentence + 1
        families[sentence] = sentence
        if not is_long[sentence - first] or end - start < _WORDS_PER_CHANGE:
            continue
        reach = _WORDS_PER_CHANGE // 2 if end - start < 3 * _WORDS_PER_CHANGE else _WORDS_PER_CHANGE
        for side, at in ((_BEGINNING, start), (_END, end - reach)):
            slot = insert(slots, _hash_span(words, at, at + reach, side))
            other = slots[slot, 1] - 1
            if other >= 0 and _differ_little(
                words[start:end], words[offsets[other] : offsets[other + 1]]
            ):
                families[sentence] = families[other]
                break
            slots[slot, 1] = sentence + 1


class Families:
    def __init__(self) -> None:
        self._index = HashTable()
        self._words = RaggedColumn()
        self._families = Column(np.int32)

    @property
    def view(self) -> Array:
        """For each sentence, the first sentence of its family."""
        return self._families.view

    def append(self, tokens: Ragged, is_word: Array, paid_words: Array) -> None:
        """Place new sentences; `is_word` says which of their tokens count."""
        kept_before = np.concatenate(([0], np.cumsum(is_word)))
        self._words.extend(Ragged(tokens.values[is_word], kept_before[tokens.offsets]))
        self._families.grow_to(len(self._words))
        self._index.reserve(_KEYS_PER_SENTENCE * tokens.rows)
        _assign(self._index.slots, *self._words.view, paid_words >= _WORDS_PER_CHANGE, self.view)

    def state(self) -> State:
        return {
            "index": self._index.state(),
            "words": self._words.state(),
            "families": self._families.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        families = cls()
        families._index = HashTable.from_state(state["index"])
        families._words = RaggedColumn.from_state(state["words"])
        families._families = Column.from_state(state["families"])
        return families
