"""Sentences that are translated together, as one run of positions."""

from collections.abc import Sequence

import numpy as np
import regex

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.mt.bitext import with_marks
from crowdmt.mt.knowledge import Knowledge
from crowdmt.mt.word_list import guard
from crowdmt.text.tokens import fold, tokenise
from crowdmt.text.vocabulary import UNKNOWN, distinct

_PROSE = regex.compile(r"\p{L}[\p{L}\p{M}\p{Cf}'’]*")
_MARK = regex.compile(r"[\p{Ps}\p{Pe}\p{Quotation_Mark}\p{Terminal_Punctuation}]$")


class Batch:
    """Each sentence stands between a START and an END position, whose text is empty.

    Target words that the model has never seen get ids past its vocabulary, for this batch only.
    """

    def __init__(self, knowledge: Knowledge, sentences: Sequence[str]) -> None:
        self.tokens = [tokenise(sentence) for sentence in sentences]
        forms, rows = distinct(written.tokens for written in self.tokens)
        folded = [fold(form) for form in forms]
        indices, offsets = with_marks(rows)
        self.starts: Array = offsets[:-1] + 1
        self.ends: Array = offsets[1:] - 1
        self.is_word: Array = indices >= 0
        shown = np.where(self.is_word, indices, len(forms))
        self.written: list[str] = np.array([*forms, ""], object)[shown].tolist()
        self.words: list[str] = np.array([*folded, ""], object)[shown].tolist()
        ids = np.append(knowledge.source_words.vocabulary.ids(folded, grow=False), 0)
        self.ids: Array = np.where(self.is_word, ids[shown], indices).astype(np.int32)
        self.guards: Array = np.array([*map(guard, folded), 0])[shown]
        self.is_mark: Array = np.array([*map(_MARK.match, forms), None], np.bool_)[shown]
        self._target_words = knowledge.target_words
        self._known = len(self._target_words.vocabulary)
        self._new_ids: dict[str, int] = {}
        self._spellings: dict[int, str] = {}

    def __len__(self) -> int:
        return len(self.tokens)

    def is_prose(self, position: int) -> bool:
        """Whether a token is an ordinary word: not a number, a symbol or an identifier."""
        word = self.words[position]
        return word.isalpha() or _PROSE.fullmatch(word) is not None

    def target_ids(self, words: Sequence[str]) -> list[int]:
        ids: list[int] = self._target_words.vocabulary.ids(words, grow=False).tolist()
        for index, word in enumerate(words):
            if ids[index] == UNKNOWN:
                ids[index] = self._new_ids.setdefault(word, self._known + len(self._new_ids))
                self._spellings[ids[index]] = word
        return ids

    def target_words(self, word_ids: Array) -> list[str]:
        ids = word_ids.tolist()
        new = list(set(ids).difference(self._spellings))
        self._spellings.update(zip(new, self._target_words.vocabulary.decode(new), strict=True))
        return list(map(self._spellings.__getitem__, ids))

    def target_guards(self, rows: Ragged) -> Array:
        """The sum of the guards in each row of known target words."""
        return Ragged(self._target_words.guards[rows.values], rows.offsets).sums()
