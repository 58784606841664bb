"""One language's words, with what helps to align a rare one: its stem and its spelling."""

import unicodedata
from functools import lru_cache
from typing import Self
from zlib import crc32

import numpy as np

from crowdmt.arrays.columns import Array, Column
from crowdmt.state import State
from crowdmt.text.vocabulary import Vocabulary

STEM_LETTERS = 4
SKETCH_WORDS = 4
_SKETCH_BITS = 64 * SKETCH_WORDS
_STEM_MARK = "\n"  # in no token, so a stem never shares its id with a word
_ACCENTS = dict.fromkeys(range(0x300, 0x370))


def _plain(word: str) -> str:
    """Without accents, and with the digits of any script as ASCII."""
    if word.isascii():
        return word
    letters = unicodedata.normalize("NFKD", word).translate(_ACCENTS)
    return "".join(str(unicodedata.decimal(letter, letter)) for letter in letters)


@lru_cache(maxsize=1 << 14)
def _bit(first: str, second: str) -> int:
    return 1 << crc32((first + second).encode(errors="surrogatepass")) % _SKETCH_BITS


def _sketch(word: str) -> bytes:
    bits = sum(set(map(_bit, f" {word}", f"{word} ")))
    return bits.to_bytes(_SKETCH_BITS // 8, "little")


class Lexicon:
    """Words and stems, together called units, share one range of ids. By unit:

    stems     a word's stem
    sketches  a word's letter pairs as a set of bits, `SKETCH_WORDS` integers each
    uses      its tokens in the pairs that are counted
    linked    the weight of their links
    """

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self.stems = Column(np.int32)
        self.sketches = Column(np.uint64)
        self.uses = Column(np.int64)
        self.linked = Column(np.int64)

    def describe_new_words(self) -> None:
        """To be called once the vocabulary has grown."""
        new = range(len(self.stems), len(self.vocabulary))
        if new:
            plain = [_plain(word) for word in self.vocabulary.decode(new)]
            stems = [_STEM_MARK + word[:STEM_LETTERS] for word in plain]
            self.stems.extend(self.vocabulary.ids(stems))
            self.sketches.extend(np.frombuffer(b"".join(map(_sketch, plain)), "<u8"))
            self.sketches.grow_to(len(self.vocabulary) * SKETCH_WORDS)
            for column in (self.stems, self.uses, self.linked):
                column.grow_to(len(self.vocabulary))

    def sketches_of(self, units: Array) -> Array:
        return self.sketches.view.reshape(-1, SKETCH_WORDS)[units]

    def state(self) -> State:
        return {name: part.state() for name, part in vars(self).items()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        lexicon = cls()
        for name, part in vars(lexicon).items():
            setattr(lexicon, name, part.from_state(state[name]))
        return lexicon
