"""One language's words, with what is needed to carry them through or find their relatives."""

import unicodedata
import zlib
from collections.abc import Sequence
from typing import Self

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged, Rows
from crowdmt.arrays.kernel import inlined_step, lean_kernel
from crowdmt.arrays.table import HashTable, combine, count_of, insert, seed
from crowdmt.mt.lexicon import link_total
from crowdmt.state import State
from crowdmt.text.tokens import is_number, is_placeholder
from crowdmt.text.vocabulary import Vocabulary

LONGEST_PREFIX = 12
KIN = np.dtype(
    [("word", np.int32), ("links", np.int32), ("shared", np.int32), ("distance", np.float32)]
)
_LETTERS = 0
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


def _spell_out(words: Sequence[str]) -> Ragged:
    bare = [plain(word) for word in words]
    letters = np.frombuffer(bytearray("".join(bare), "utf-32-le", "surrogatepass"), np.int32)
    return Ragged.from_lengths(letters, [len(word) for word in bare])


@inlined_step
def _prefix_key(words: Ragged, row: int, length: int) -> int:
    key = seed(length)
    for position in range(words.offsets[row], words.offsets[row] + length):
        key = combine(key, words.values[position])
    return key


@lean_kernel
def _chain(newest: Array, entries: Array, words: Ragged, first: int) -> None:
    for row in range(len(words.offsets) - 1):
        letters = entries[first + row, _LETTERS] = words.offsets[row + 1] - words.offsets[row]
        for length in range(1, min(letters, LONGEST_PREFIX) + 1):
            slot = insert(newest, _prefix_key(words, row, length))
            entries[first + row, length] = newest[slot, 1]
            newest[slot, 1] = first + row + 1


@lean_kernel
def _find_kin(
    newest: Array, entries: Array, lexicon: Array, is_source: bool, words: Ragged, kin: Array
) -> None:
    for row in range(len(kin)):
        letters, size = words.offsets[row + 1] - words.offsets[row], 0
        for length in range(min(letters, LONGEST_PREFIX), 0, -1):
            link = count_of(newest, _prefix_key(words, row, length))
            while link and size < kin.shape[1]:
                links = link_total(lexicon, link - 1, is_source)
                for index in range(size):
                    links *= kin[row, index]["word"] != link - 1
                if links:
                    found = kin[row, size]
                    found["word"], found["links"], found["shared"] = link - 1, links, length
                    found["distance"] = 1 - 2 * length / (letters + entries[link - 1, _LETTERS])
                    size += 1
                link = entries[link - 1, length]


class WordList:
    """Words that share a prefix are chained, newest first; a link is a word id plus one.

    Layout: a word's entry holds its number of letters, and then its link for each prefix length.
    """

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self._guards = Column(np.int64)
        self._newest = HashTable()
        self._entries = Rows(1 + LONGEST_PREFIX)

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
            self._entries.append(len(words))
            letters = _spell_out(words)
            self._newest.reserve(len(letters.values))
            _chain(self._newest.slots, self._entries.view, letters, known)
        return rows

    def kin(self, words: Sequence[str], lexicon: HashTable, is_source: bool, limit: int) -> Array:
        """For each word, a row of `KIN`: those in the lexicon that begin most like it.

        Accents are ignored, and a row that is not full ends in records with nothing shared.
        """
        kin = np.zeros((len(words), limit), KIN)
        newest, entries = self._newest.slots, self._entries.view
        _find_kin(newest, entries, lexicon.slots, is_source, _spell_out(words), kin)
        return kin

    def state(self) -> State:
        return {
            "vocabulary": self.vocabulary.state(),
            "guards": self._guards.state(),
            "newest": self._newest.state(),
            "entries": self._entries.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        words = cls()
        words.vocabulary = Vocabulary.from_state(state["vocabulary"])
        words._guards = Column.from_state(state["guards"])
        words._newest = HashTable.from_state(state["newest"])
        words._entries = Rows.from_state(state["entries"])
        return words
