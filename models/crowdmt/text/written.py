"""Target text as it was written: every spelling met, and where its spaces were."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple, Self
from unicodedata import normalize

import numpy as np

from crowdmt.arrays.columns import Array, Column, Ragged
from crowdmt.state import State
from crowdmt.text.parts import distinct_parts
from crowdmt.text.sentences import ends_sentence
from crowdmt.text.tokens import fold, is_placeholder, is_unspaced, tokenise
from crowdmt.text.vocabulary import Vocabulary, distinct, substitute

STRAIGHT_QUOTES = ('"', "'")
_MAY_PRECEDE_A_CAPITAL = frozenset(':"“„«¿¡—•')


class Kind(IntEnum):
    """Bits that describe a token."""

    WORD = 1  # letters or digits of a script with spaces
    UNSPACED = 2
    PLACEHOLDER = 4
    QUOTE = 8  # opens and closes with the same character
    BREAK = 16  # a capital after it says nothing about the word
    CAPITAL = 32
    SMALL = 64  # has a lower-case letter


def kind_of(token: str) -> int:
    if is_placeholder(token):
        return Kind.PLACEHOLDER
    if is_unspaced(token) and token[0].isalnum():
        return Kind.UNSPACED
    if token.lstrip(".")[:1].isalnum() or token[0] == "_":
        capital, small = token != token.lower(), token != token.upper()
        return Kind.WORD + Kind.CAPITAL * capital + Kind.SMALL * small
    is_break = token in _MAY_PRECEDE_A_CAPITAL or ends_sentence(token)
    return Kind.QUOTE * (token in STRAIGHT_QUOTES) + Kind.BREAK * is_break


class Written(NamedTuple):
    """The tokens of many lines, end to end."""

    forms: Array
    words: Array  # the id of each token's folded form
    kinds: Array
    spaced: Array  # whether a gap comes before the token
    lines: Array

    def are(self, kind: int) -> Array:
        return np.asarray(self.kinds & int(kind) != 0)


class Spellings:
    """Tokens as written. Those that fold to one word form a chain that starts at the word."""

    def __init__(self) -> None:
        self.vocabulary = Vocabulary()
        self._words = Column(np.int32)
        self._kinds = Column(np.int32)
        self._next = Column(np.int32)  # one more than the next form's id; 0 ends the chain

    def forms(self, word: int) -> Iterator[int]:
        while word >= 0:
            yield word
            word = int(self._next.view[word]) - 1

    def read(self, lines: Sequence[str]) -> Written:
        parts, parts_by_line = distinct_parts(lines)
        cut = [tokenise(normalize("NFC", part)) for part in parts]
        tokens, tokens_by_part = distinct(part.tokens for part in cut)
        spaced = [not at or bool(gap) for part in cut for at, gap in enumerate(part.gaps[:-1])]
        places = np.arange(len(spaced), dtype=np.int32)
        by_line = substitute(parts_by_line, Ragged(places, tokens_by_part.offsets))
        forms = self._register(tokens)[tokens_by_part.values][by_line.values]
        return Written(
            forms,
            self._words.view[forms].astype(np.int64),
            self._kinds.view[forms],
            np.array(spaced, np.bool_)[by_line.values],
            np.repeat(np.arange(len(lines)), by_line.lengths()),
        )

    def _register(self, tokens: list[str]) -> Array:
        known = len(self.vocabulary)
        strings = [*map(fold, tokens), *tokens]
        ids = self.vocabulary.ids(strings)
        for column in (self._words, self._kinds, self._next):
            column.grow_to(len(self.vocabulary))
        words, kinds, following = self._words.view, self._kinds.view, self._next.view
        for index in np.flatnonzero(ids >= known).tolist():
            form, word = ids[index], ids[index % len(tokens)]
            if form == known:  # ids are given in order, so this is its first appearance
                known += 1
                words[form], kinds[form] = word, kind_of(strings[index])
                if form != word:
                    following[form], following[word] = following[word], form + 1
        return ids[len(tokens) :].astype(np.int64)

    def state(self) -> State:
        return {
            "vocabulary": self.vocabulary.state(),
            "words": self._words.state(),
            "kinds": self._kinds.state(),
            "next": self._next.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        spellings = cls()
        spellings.vocabulary = Vocabulary.from_state(state["vocabulary"])
        spellings._words = Column.from_state(state["words"])
        spellings._kinds = Column.from_state(state["kinds"])
        spellings._next = Column.from_state(state["next"])
        return spellings
