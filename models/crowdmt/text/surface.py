"""Folded words back into text, with the case and spacing that the target language uses."""

from collections.abc import Sequence
from typing import Self

from crowdmt.state import State
from crowdmt.text.casing import Casing
from crowdmt.text.spacing import Spacing
from crowdmt.text.tally import Tally
from crowdmt.text.tokens import Tokens, fold, join, tokenise
from crowdmt.text.written import Spellings


class Surface:
    """Exact counts over target text, so that forgetting a line undoes learning it.

    >>> surface = Surface()
    >>> surface.learn(["We met in New York."])
    >>> surface.restore(["ana", "is", "in", "new", "york", "."], "Ana está en Nueva York.")
    'Ana is in New York.'
    """

    def __init__(self) -> None:
        self._spellings = Spellings()
        self.casing = Casing(self._spellings, Tally())
        self.spacing = Spacing(self._spellings, Tally())

    def learn(self, targets: Sequence[str], weight: int = 1) -> None:
        text = self._spellings.read(targets)
        self.casing.count(text, weight)
        self.spacing.count(text, weight)

    def forget(self, targets: Sequence[str], weight: int = 1) -> None:
        """Take back lines that were learned with this weight."""
        self.learn(targets, -weight)

    def spell(self, words: Sequence[str], source: Tokens, folded: list[str]) -> Tokens:
        """A translation's folded words as they should be written, and the gaps.

        `folded` is the source's tokens, as models know them.
        """
        tokens = self.casing.spell(words, source.tokens, folded)
        return Tokens(tokens, self.spacing.gaps(words, folded, source.gaps))

    def restore(self, words: Sequence[str], source: str) -> str:
        written = tokenise(source)
        return join(self.spell(words, written, list(map(fold, written.tokens))))

    def state(self) -> State:
        return {
            "spellings": self._spellings.state(),
            "casing": self.casing.tally.state(),
            "spacing": self.spacing.tally.state(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        surface = cls()
        surface._spellings = Spellings.from_state(state["spellings"])
        surface.casing = Casing(surface._spellings, Tally.from_state(state["casing"]))
        surface.spacing = Spacing(surface._spellings, Tally.from_state(state["spacing"]))
        return surface
