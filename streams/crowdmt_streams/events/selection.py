"""Events about the pool, and the sentences chosen from it."""

from typing import Annotated, Literal

import msgspec
import xxhash

from crowdmt.selection.names import DEFAULT_STRATEGY, STRATEGIES
from crowdmt.text.tokens import normalise
from crowdmt_streams.events.base import (
    Chunk,
    Count,
    Decision,
    Event,
    Name,
    Positive,
    Row,
    RowId,
    Settings,
    Text,
)
from crowdmt_streams.topology import Topic

HeldOut = Literal["dev", "test"]


def sentence_id_for(text: str) -> str:
    """The id of a sentence that was given none."""
    return "s" + xxhash.xxh3_64_hexdigest(normalise(text).encode())


class Sentence(Event, tag="sentence"):
    """A source sentence for the pool."""

    TOPIC = Topic.SENTENCES
    PUBLIC = True
    UNDOABLE = True

    text: Text
    sentence_id: Name | None = None


class SentenceRow(Row):
    text: Text
    sentence_id: Name | None = None


class Sentences(Chunk, tag="sentences"):
    TOPIC = Topic.SENTENCES
    UNDOABLE = True

    rows: list[SentenceRow]


class SelectionSettings(Settings, tag="selection-settings"):
    TOPIC = Topic.SELECTION

    strategy: Name = DEFAULT_STRATEGY
    open_tasks: Count = 0
    """Keep this many tasks open, as far as the pool and the budget allow."""
    held_out_share: Annotated[float, msgspec.Meta(ge=0, le=0.5)] = 0.0
    """The share of new tasks that are drawn at random for the dev and test sets."""
    requests: Literal["ignore", "count", "pool"] = "ignore"
    """Whether text sent for translation is kept: to count as demand, or to join the pool too."""

    def __post_init__(self) -> None:
        if self.strategy not in STRATEGIES:
            raise ValueError(f"strategy must be one of {', '.join(STRATEGIES)}")


class Asked(Event, tag="asked"):
    """Sentences that someone had the translator translate."""

    TOPIC = Topic.SELECTION

    rows: list[Text]


class WantedText(Event, tag="wanted-text"):
    """Part of the text that a coming request selects for."""

    TOPIC = Topic.SELECTION

    name: Name
    rows: list[Text]


class SelectionRequested(Event, tag="selection-requested"):
    TOPIC = Topic.SELECTION

    strategy: Name
    words: Positive | None = None
    sentences: Positive | None = None
    wanted: Name | None = None
    """The name of the `WantedText` to select for, in place of text like the pool's."""
    held_out: HeldOut | None = None
    """Draw all of it at random, for this set."""


class Task(msgspec.Struct):
    """A sentence to have translated."""

    sentence_id: str
    text: str
    pool_row: RowId
    reason: str
    held_out: HeldOut | None = None
    """Set for a sentence drawn at random to measure with: its translation is never learned."""


class Selected(Decision, tag="selected"):
    """Sentences chosen for translation, best first. A large selection comes in several events."""

    TOPIC = Topic.SELECTED

    tasks: list[Task]
    last: bool
