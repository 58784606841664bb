"""Events about held-out pairs, the decoder's weights, and the quality that they give."""

from dataclasses import dataclass
from typing import Annotated, Literal

import msgspec

from crowdmt_streams.events.base import Chunk, Decision, Event, Row, Text
from crowdmt_streams.topology import Topic

MAX_REFERENCES = 16

Use = Literal["dev", "test"]
USES: tuple[Use, ...] = ("dev", "test")


class HeldRow(Row):
    use: Use
    source: Text
    references: Annotated[list[Text], msgspec.Meta(min_length=1, max_length=MAX_REFERENCES)]


class HeldPairs(Chunk, tag="held-pairs"):
    """Pairs to tune or test on. They are never learned."""

    TOPIC = Topic.TUNING
    UNDOABLE = True

    rows: list[HeldRow]


class TuningRequested(Event, tag="tuning-requested"):
    """Asks for a checkpoint now, without waiting for the project to grow."""

    TOPIC = Topic.TUNING


class WeightsSet(Event, tag="weights-set"):
    """Weights that were fitted outside the tuner."""

    TOPIC = Topic.ENGINE
    UNDOABLE = True

    weights: dict[str, float]


@dataclass(frozen=True)
class Trial:
    """New weights against the old, by BLEU on dev sentences that they were not fitted to."""

    fitted_on: int
    judged_on: int
    bleu_before: float
    bleu_after: float
    kept: bool


@dataclass(frozen=True)
class Quality:
    """Scores on the test set, each with its 95% bootstrap interval."""

    sentences: int
    left_out: int
    """Test sentences that were not scored, since they are in the training data too."""
    bleu: float
    bleu_interval: tuple[float, float]
    chrf: float
    chrf_interval: tuple[float, float]


class Checkpoint(Decision, tag="checkpoint"):
    """What tuning and testing found at one point in the project's growth."""

    TOPIC = Topic.WEIGHTS

    pairs: int
    spent: int
    """What the crowd had earned by then, in millionths of the currency."""
    trial: Trial | None = None
    weights: dict[str, float] | None = None
    """The new weights, if the trial kept them."""
    quality: Quality | None = None
