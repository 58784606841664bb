"""Words as dense integers from 0, in order of first appearance."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Ragged, RaggedColumn
from crowdmt.arrays.table import ABSENT, HashTable, find, row_keys
from crowdmt.state import State
from crowdmt.text.parts import distinct_parts
from crowdmt.text.tokens import words

UNKNOWN = ABSENT


def distinct(rows: Iterable[Sequence[str]]) -> tuple[list[str], Ragged]:
    """The different strings in `rows`, and the rows as indices into them."""
    index: defaultdict[str, int] = defaultdict(count().__next__)
    lengths: list[int] = []

    def measured(row: Sequence[str]) -> Sequence[str]:
        lengths.append(len(row))
        return row

    strings = chain.from_iterable(map(measured, rows))
    values = np.fromiter(map(index.__getitem__, strings), np.int32)
    return list(index), Ragged.from_lengths(values, lengths)


def substitute(rows: Ragged, replacements: Ragged) -> Ragged:
    """`rows` with each value replaced by all of that row of `replacements`."""
    replaced = replacements.take(rows.values)
    return Ragged(replaced.values, replaced.offsets[rows.offsets])


class Vocabulary:
    """Words are found by a 64-bit hash of their bytes, so a stored vocabulary opens at once."""

    def __init__(self) -> None:
        self._ids = HashTable()
        self._spellings = RaggedColumn(np.uint8)

    def __len__(self) -> int:
        return len(self._spellings)

    @property
    def spellings(self) -> Ragged:
        """Each word's UTF-8 bytes, by id."""
        return self._spellings.view

    def word(self, word_id: int) -> str:
        return self.decode((word_id,))[0]

    def decode(self, ids: Iterable[int]) -> list[str]:
        row = self.spellings.row
        return [row(word_id).tobytes().decode(errors="surrogatepass") for word_id in ids]

    def id(self, word: str) -> int:
        """The id of a word exactly as given, or `UNKNOWN`."""
        spelling = np.frombuffer(bytearray(word, "utf-8", "surrogatepass"), np.uint8)
        (key,) = row_keys(Ragged(spelling, np.array([0, len(spelling)], np.int64))).tolist()
        row = find(self._ids.slots, key)
        return UNKNOWN if row == ABSENT else int(self._ids.slots[row, 1])

    def ids(self, strings: Sequence[str], grow: bool = True) -> Array:
        """The id of each string exactly as given. Without `grow`, a new one is `UNKNOWN`."""
        encoded = [string.encode(errors="surrogatepass") for string in strings]
        spellings = Ragged.from_lengths(
            np.frombuffer(bytearray().join(encoded), np.uint8), list(map(len, encoded))
        )
        ids, new = self._ids.number(row_keys(spellings), add=grow)
        if len(new):
            self._spellings.extend(spellings.take(new))
        return ids

    def encode(self, lines: Sequence[str], grow: bool = True) -> Ragged:
        """A row for each line: the ids of its `words`. Without `grow`, nothing is changed."""
        if len(lines) == 1:
            ids = self.ids(words(lines[0]), grow)
            return Ragged(ids, np.array([0, len(ids)], np.int64))
        parts, parts_by_line = distinct_parts(lines)
        found, words_by_part = distinct(map(words, parts))
        ids_by_part = Ragged(self.ids(found, grow)[words_by_part.values], words_by_part.offsets)
        return substitute(parts_by_line, ids_by_part)

    def state(self) -> State:
        return {"ids": self._ids.state(), "spellings": self._spellings.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        vocabulary = cls()
        vocabulary._ids = HashTable.from_state(state["ids"])
        vocabulary._spellings = RaggedColumn.from_state(state["spellings"])
        return vocabulary
