"""One language's words, with what is needed to carry them through or find their relatives."""

import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, Rows
from crowdmt.arrays.kernel import lean_kernel
from crowdmt.arrays.table import ABSENT, HashTable, row_keys
from crowdmt.state import State
from crowdmt.text.tokens import is_number, is_placeholder
from crowdmt.text.vocabulary import Vocabulary

SHORTEST_PREFIX, LONGEST_PREFIX = 1, 10
_LEVELS = LONGEST_PREFIX - SHORTEST_PREFIX + 1
_LARGEST_SPELLED_NUMBER = 100


def guard(word: str) -> int:
    """Non-zero for a word that a translation must keep, and equal for the forms that it may take.

    A number may change its separators or its script. A small one may be spelled out.
    """
    if word.isalpha():
        return 0
    if is_number(word):
        digits = "".join(str(int(digit)) for digit in word if digit.isdecimal())
        is_small = word.isdecimal() and len(word) <= 3 and int(word) <= _LARGEST_SPELLED_NUMBER
        return 0 if is_small else 1 + zlib.crc32(digits.encode())
    return 1 + zlib.crc32(word.encode(errors="replace")) if is_placeholder(word) else 0


def plain(word: str) -> str:
    """A word without its accents."""
    if word.isascii():
        return word
    letters = unicodedata.normalize("NFD", word)
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")


def _prefix_keys(words: Sequence[str]) -> tuple[Array, Array, Array]:
    """For every prefix of every word: the word's index, the prefix's level and its key."""
    heads = [plain(word)[:LONGEST_PREFIX] for word in words]
    letters = np.frombuffer(bytearray("".join(heads), "utf-32-le", "surrogatepass"), np.int32)
    lengths = np.array([len(head) for head in heads], np.int64)
    owners, levels = np.nonzero(np.arange(_LEVELS) + SHORTEST_PREFIX <= lengths[:, None])
    starts = (np.cumsum(lengths) - lengths)[owners]
    return owners, levels, row_keys(Ragged.gather(letters, starts, levels + SHORTEST_PREFIX))


@lean_kernel
def _chain(slots: Array, rows: Array, words: Array, levels: Array, older: Array) -> None:
    for index, row in enumerate(rows):
        older[words[index], levels[index]] = slots[row, 1]
        slots[row, 1] = words[index] + 1


class WordList:
    """Words that share a prefix are chained, newest first; a link is a word id plus one."""

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self._guards = Column(np.int64)
        self._newest = HashTable()
        self._older = Rows(_LEVELS)

    @property
    def guards(self) -> Array:
        return self._guards.view

    def encode(self, lines: Sequence[str]) -> Ragged:
        """Word ids for each line, new words being added."""
        known = len(self.vocabulary)
        rows = self.vocabulary.encode(lines)
        if len(self.vocabulary) > known:
            words = self.vocabulary.decode(range(known, len(self.vocabulary)))
            self._guards.extend([guard(word) for word in words])
            self._older.append(len(words))
            owners, levels, keys = _prefix_keys(words)
            slots = self._newest.locate(keys, add=True)
            _chain(self._newest.slots, slots, owners + known, levels.copy(), self._older.view)
        return rows

    def relatives(self, word: str, shortest: int) -> Iterator[tuple[int, int]]:
        """Words that begin as this one does, accents apart, with how many letters they share.

        Those that share most come first. Sharing is counted up to `LONGEST_PREFIX`.
        """
        _, levels, keys = _prefix_keys([word])
        older, seen = self._older.view, set()
        for level, slot in zip(levels[::-1].tolist(), self._newest.locate(keys)[::-1], strict=True):
            link = 0 if slot == ABSENT else int(self._newest.slots[slot, 1])
            while link and level + SHORTEST_PREFIX >= shortest:
                if link not in seen:
                    seen.add(link)
                    yield link - 1, level + SHORTEST_PREFIX
                link = int(older[link - 1, level])

    def state(self) -> State:
        return {
            "vocabulary": self.vocabulary.state(),
            "guards": self._guards.state(),
            "newest": self._newest.state(),
            "older": self._older.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        words = cls()
        words.vocabulary = Vocabulary.from_state(state["vocabulary"])
        words._guards = Column.from_state(state["guards"])
        words._newest = HashTable.from_state(state["newest"])
        words._older = Rows.from_state(state["older"])
        return words
