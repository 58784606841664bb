"""What every selection strategy provides."""

from crowdmt.arrays.columns import Array
from crowdmt.selection.sentences import Sentences


class Strategy:
    """Ranks sentences. A priority is never negative, and never rises as text joins L."""

    def __init__(self, sentences: Sentences, seed: int) -> None:
        self.sentences = sentences
        self.seed = seed

    def priorities(self, candidates: Array) -> Array:
        raise NotImplementedError

    def score(self, priority: float) -> float:
        """The method's own figure for a sentence of this priority."""
        return priority
