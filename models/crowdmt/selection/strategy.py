"""What every selection strategy provides."""

from abc import ABC, abstractmethod

from crowdmt.arrays.columns import Array
from crowdmt.selection.ngrams import COVERED
from crowdmt.selection.sentences import Sentences


class Strategy(ABC):
    """Ranks sentences. A priority is never negative, and never rises as text joins L."""

    def __init__(self, sentences: Sentences, seed: int) -> None:
        self.sentences = sentences
        self.seed = seed

    def update(self, sentences: Array) -> None:  # noqa: B027
        """Told of sentences whose counts changed, for a strategy that keeps weights of its own."""

    @abstractmethod
    def priorities(self, candidates: Array) -> Array: ...

    def score(self, priority: float) -> float:
        """The method's own figure for a sentence of this priority."""
        return priority

    def reason(self, sentence: int, text: str) -> str:
        """Why the sentence is worth translating now, for a person."""
        ngrams, offsets, published, table, _ = self.sentences.ngrams.counts
        listed = ngrams[offsets[sentence] :][: published[sentence]]
        covered = table[listed[listed >= 0], COVERED].tolist()
        return f"{covered.count(0)} of its {len(covered)} words and phrases are new"
