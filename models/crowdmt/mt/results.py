"""What a translator hands back. Offsets count characters."""

from enum import StrEnum
from typing import NamedTuple

from crowdmt.mt.origin import Origin


class Basis(StrEnum):
    """Why some source words were translated as they were."""

    KNOWN = "known"  # the whole sentence has been learned
    LEARNED = "learned"  # a phrase pair of the training data
    RELATIVE = "relative"  # the translation of a word that begins the same way
    COGNATE = "cognate"  # a target word that is spelled much the same
    COPIED = "copied"
    GLOSSARY = "glossary"


class Pair(NamedTuple):
    number: int
    source: str
    target: str
    origin: Origin
    links: list[tuple[int, int]]
    """Indices into `crowdmt.text.tokens.words` of the source and of the target."""
    live: bool


class Word(NamedTuple):
    text: str
    start: int
    end: int
    confidence: float


class Translation(NamedTuple):
    text: str
    score: float
    """The model's score, less that of the best translation."""
    words: list[Word]


class Phrase(NamedTuple):
    source: str
    target: str
    basis: Basis
    pairs: list[int]
    """Training pairs that hold this phrase pair: edits first, and newest first."""


class Explanation(NamedTuple):
    text: str
    phrases: list[Phrase]
    """In target order."""


class PhrasePair(NamedTuple):
    source: str
    target: str
    count: int  # type: ignore[assignment]
    """In the sample that the decoder reads."""
    probability: float
    """Of the target given the source, with edits weighted up."""


class Match(NamedTuple):
    pair: Pair
    similarity: float
    """One less the word edit distance over the longer length."""
