"""N-best lists of whole lines, made from those of their sentences."""

import heapq
from collections.abc import Sequence

from crowdmt.mt.results import Translation, Word
from crowdmt.text.sentences import Sentences, join_translations
from crowdmt.text.tokens import Tokens, join


def as_translation(spelled: Tokens, score: float, confidences: Sequence[float]) -> Translation:
    words, end = [], 0
    for token, gap, confidence in zip(spelled.tokens, spelled.gaps, confidences, strict=False):
        start, end = end + len(gap), end + len(gap) + len(token)
        words.append(Word(token, start, end, confidence))
    return Translation(join(spelled), score, words)


def combine(split: Sentences, lists: Sequence[list[Translation]], count: int) -> list[Translation]:
    """The best `count` ways of choosing one translation from each sentence's list."""
    # A choice is its score and the (sentence, rank) pairs where it departs from the best.
    choices: list[tuple[float, tuple[tuple[int, int], ...]]] = [(0.0, ())]
    for index, found in enumerate(lists):
        departures = [
            (score + other.score, (*ranks, (index, rank)))
            for rank, other in enumerate(found[1:], 1)
            for score, ranks in choices[: count // (rank + 1)]
        ]
        choices = heapq.nlargest(count, choices + departures, key=lambda choice: choice[0])
    return [_assemble(split, lists, dict(ranks), score) for score, ranks in choices]


def _assemble(
    split: Sentences, lists: Sequence[list[Translation]], ranks: dict[int, int], score: float
) -> Translation:
    parts = [found[ranks.get(index, 0)] for index, found in enumerate(lists)]
    text = join_translations(split, [part.text for part in parts])
    words, start = [], 0
    for part in parts:
        start = text.index(part.text, start)
        words += [w._replace(start=start + w.start, end=start + w.end) for w in part.words]
        start += len(part.text)
    return Translation(text, score, words)
