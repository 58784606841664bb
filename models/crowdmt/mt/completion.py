"""Finishing a translation that a person has begun to type.

The search is drawn towards the typed words, and the translation that begins most nearly as they
do supplies the rest (after Barrachina and others, 2009). So any prefix gets an answer.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Levenshtein

from crowdmt.arrays.columns import Array, Ragged
from crowdmt.mt.decoder import Decoder
from crowdmt.mt.knowledge import Knowledge
from crowdmt.mt.results import Translation
from crowdmt.text.tokens import fold, is_unspaced, tokenise

_WORD_BONUS = 1.5
_BIGRAM_BONUS = 1.0
_PARTIAL_BONUS = 3.0
_SLACK = 6
_EDIT_COST = 3.0
_MAX_WORDS_EXAMINED = 200


class Prefix:
    def __init__(self, text: str) -> None:
        self.text = text
        tokens, gaps = tokenise(text)
        self.words = [fold(token) for token in tokens]
        self.ends_in_gap = bool(gaps[-1])
        is_open = bool(tokens) and not gaps[-1] and tokens[-1][0].isalnum()
        self.partial = self.words.pop() if is_open and not is_unspaced(tokens[-1]) else ""

    def bonuses(self, decoder: Decoder) -> Array:
        """For each option near the start of the source, by how much of it has been typed."""
        batch, (candidates, places, _) = decoder.batch, decoder.options
        values, offsets = candidates.words
        typed = batch.target_ids(self.words)
        pairs = values[:-1].astype(np.int64) << 32 | values[1:]
        follows = np.zeros(len(values) + 1, np.bool_)
        follows[1 : len(values)] = np.isin(pairs, [a << 32 | b for a, b in pairwise(typed)])
        follows[offsets] = False
        # The n-gram models would otherwise reward saying a typed word twice.
        lengths = places["end"] - places["start"]
        counts = Ragged(np.isin(values, typed), offsets).sums()[places["candidate"]]
        bonuses = _WORD_BONUS * np.minimum(counts, lengths)
        bonuses += _BIGRAM_BONUS * Ragged(follows[:-1], offsets).sums()[places["candidate"]]
        if self.partial:
            ids = np.unique(values).tolist()
            spelled = zip(ids, batch.target_words(np.array(ids)), strict=True)
            begun = [word for word, text in spelled if text.startswith(self.partial)]
            has_begun = Ragged(np.isin(values, begun), offsets).sums() > 0
            near = np.abs(places["start"] - len(typed) - 1) <= _SLACK // 2 + len(typed) // 3
            bonuses += _PARTIAL_BONUS * (has_begun[places["candidate"]] & near)
        return np.asarray(bonuses * (places["start"] <= len(typed) * 1.2 + _SLACK // 2))

    def finish(self, knowledge: Knowledge, translations: Sequence[Translation]) -> str:
        """The prefix, followed by the rest of the translation that suits it best."""
        _, rank, cut = min(
            (_EDIT_COST * distance - translation.score, rank, cut)
            for rank, translation in enumerate(translations)
            for distance, cut in [self._best_cut([fold(word.text) for word in translation.words])]
        )
        text, _, words = translations[rank]
        if not self.partial:
            rest = text[words[cut - 1].end :] if cut else text
            if self.words and not cut and not is_unspaced(self.words[-1]):
                rest = " " + rest
            return self.text + (rest.lstrip() if self.ends_in_gap else rest)
        if cut < len(words) and fold(words[cut].text).startswith(self.partial):
            return self.text + _ending(words[cut].text, self.partial) + text[words[cut].end :]
        ending = _commonest_word(knowledge, self.partial)[len(self.partial) :]
        return self.text + ending + (text[words[cut].end :] if cut < len(words) else "")

    def _best_cut(self, words: list[str]) -> tuple[float, int]:
        """The least cost of reading the typed words as the first so many of `words`."""

        def cost(cut: int) -> float:
            misses = self.partial and not "".join(words[cut : cut + 1]).startswith(self.partial)
            drift = abs(cut - len(self.words)) / (10 * _SLACK)
            return Levenshtein.distance(self.words, words[:cut]) + 1.5 * bool(misses) + drift

        middle = min(len(self.words), len(words))
        cuts = range(max(middle - _SLACK, 0), min(middle + _SLACK, len(words)) + 1)
        return min((cost(cut), cut) for cut in cuts)


def _ending(word: str, partial: str) -> str:
    return word[len(partial) :] if len(fold(word)) == len(word) else fold(word)[len(partial) :]


def _commonest_word(knowledge: Knowledge, partial: str) -> str:
    words = knowledge.target_words
    kin = words.kin([partial], knowledge.store.lexicon, False, _MAX_WORDS_EXAMINED)[0]
    kin = kin[np.argsort(-kin["links"], kind="stable")][: np.count_nonzero(kin["links"])]
    found = (word for word in words.vocabulary.decode(kin["word"]) if word.startswith(partial))
    return next(found, partial)
