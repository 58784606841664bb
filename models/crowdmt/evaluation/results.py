"""What goes into a scoreboard, and what comes out."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

from crowdmt.evaluation.protocols import Kind


class Rating(NamedTuple):
    segment_id: str
    system: str
    rater: str
    score: float
    kind: Kind = Kind.PLAIN
    seconds: float | None = None


class RatingLike(Protocol):
    """A `Rating`, or any other row with its fields."""

    @property
    def segment_id(self) -> str: ...
    @property
    def system(self) -> str: ...
    @property
    def rater(self) -> str: ...
    @property
    def score(self) -> float: ...
    @property
    def kind(self) -> Kind: ...
    @property
    def seconds(self) -> float | None: ...


@dataclass(frozen=True)
class SystemScore:
    system: str
    score: float
    low: float
    high: float
    cluster: int
    best_rank: int
    worst_rank: int
    mean: float
    """Of its raw ratings."""
    ratings: int
    segments: int


@dataclass(frozen=True, slots=True)
class SegmentScore:
    segment_id: str
    system: str
    score: float
    ratings: int


@dataclass(frozen=True, slots=True)
class RaterScore:
    rater: str
    ratings: int
    reliability: float
    uncertainty: float
    weight: float
    compared: int
    """How many of their ratings are of segments that others rated too."""
    controls: int
    controls_passed: int
    flags: tuple[str, ...]
    seconds: float


@dataclass(frozen=True)
class Agreement:
    """With experts. A measure is None where it is undefined, as with constant scores."""

    translations: int
    """How many translations both the crowd and the experts scored."""
    systems: int
    translation_error: float | None
    """The mean absolute error. None if the experts used another scale."""
    sentence_correlation: float | None
    """Pearson's r across each sentence's translations, averaged over the sentences."""
    system_correlation: float | None
    translation_kendall: float | None
    """Kendall's tau-b over all translations."""
