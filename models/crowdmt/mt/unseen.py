"""Guesses for words that were seen rarely or never: a copy, a cognate, or a relative's meaning."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from crowdmt.arrays.columns import Array
from crowdmt.mt.batch import Batch
from crowdmt.mt.candidates import Proposal
from crowdmt.mt.knowledge import Knowledge
from crowdmt.mt.lexicon import link_total
from crowdmt.mt.results import Basis
from crowdmt.mt.word_list import WordList, plain

RARE = 2
"""Words seen this often or less are guessed at as well."""
_MIN_SHARED = 4
_MAX_EXAMINED = 30
_MAX_RELATIVES = 3
_MAX_COGNATES = 2
_MAX_DISTANCE = 0.5


class Lookalike(NamedTuple):
    distance: float
    word: int


class Guesser:
    def __init__(self, knowledge: Knowledge, batch: Batch) -> None:
        self._knowledge, self._batch = knowledge, batch
        self._found: dict[tuple[str, bool], list[Lookalike]] = {}

    def relatives(self, position: int) -> list[Lookalike]:
        """Linked source words that look like another form of this one."""
        own = self._batch.ids[position]
        found = self._lookalikes(position, self._knowledge.source_words, True)
        return [relative for relative in found if relative.word != own][:_MAX_RELATIVES]

    def proposals(self, positions: Array, seen: Array) -> Iterator[Proposal]:
        """Copies and cognates of the words at `positions`, which have been `seen` so often."""
        batch = self._batch
        copies = batch.target_ids([batch.words[position] for position in positions.tolist()])
        for position, count, copy in zip(positions.tolist(), seen.tolist(), copies, strict=True):
            written = batch.written[position]
            is_name = not written.islower() and not self._opens_sentence(position)
            features = {"copy": 1, "copied_name": is_name, "copied_known": count > 0}
            yield Proposal(position, position + 1, [copy], Basis.COPIED, features)
            cognates = self._lookalikes(position, self._knowledge.target_words, False)
            for distance, word in [c for c in cognates if c.word != copy][:_MAX_COGNATES]:
                guess = {"cognate": 1, "cognate_distance": distance, "copied_known": count > 0}
                yield Proposal(position, position + 1, [word], Basis.COGNATE, guess)

    def _opens_sentence(self, position: int) -> bool:
        return not any(
            word.isalnum() for word in self._batch.words[max(position - 2, 0) : position]
        )

    def _lookalikes(self, position: int, words: WordList, is_source: bool) -> list[Lookalike]:
        word = self._batch.words[position]
        if (word, is_source) not in self._found:
            self._found[word, is_source] = sorted(self._search(word, words, is_source))
        return self._found[word, is_source]

    def _search(self, word: str, words: WordList, is_source: bool) -> Iterator[Lookalike]:
        if (
            len(word) < _MIN_SHARED
            or not word[0].isalpha()
            or (not word[-1].isalpha() and word.isascii())
        ):
            return
        lexicon, bare = self._knowledge.store.lexicon.slots, plain(word)
        linked = (
            other
            for other, _ in words.relatives(word, _MIN_SHARED)
            if link_total(lexicon, other, is_source) > 0
        )
        for other in islice(linked, _MAX_EXAMINED):
            distance = Levenshtein.normalized_distance(bare, plain(words.vocabulary.word(other)))
            if distance <= _MAX_DISTANCE and not words.guards[other]:
                yield Lookalike(distance, other)
