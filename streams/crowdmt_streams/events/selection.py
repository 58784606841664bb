"""Events about the pool, and the sentences chosen from it."""

from typing import Literal

import msgspec
import xxhash

from crowdmt.text.tokens import normalise
from crowdmt_streams.events.base import Chunk, Decision, Event, Name, Positive, Row, RowId, Text
from crowdmt_streams.topology import Topic


def sentence_id_for(text: str) -> str:
    """The id of a sentence that was given none."""
    return "s" + xxhash.xxh3_64_hexdigest(normalise(text).encode())


class Sentence(Event, tag="sentence"):
    """A source sentence for the pool."""

    TOPIC = Topic.SENTENCES
    PUBLIC = True

    text: Text
    sentence_id: Name | None = None


class SentenceRow(Row):
    text: Text
    sentence_id: Name | None = None


class Sentences(Chunk, tag="sentences"):
    TOPIC = Topic.SENTENCES

    rows: list[SentenceRow]


class SelectionRequested(Event, tag="selection-requested"):
    TOPIC = Topic.SELECTION

    strategy: Name
    words: Positive | None = None
    sentences: Positive | None = None


class Task(msgspec.Struct):
    """A sentence to have translated."""

    sentence_id: str
    text: str
    pool_row: RowId
    reason: str
    held_out: Literal["dev", "test"] | None = None
    """Set for a sentence drawn at random to measure with: its translation is never learned."""


class Selected(Decision, tag="selected"):
    """Sentences chosen for translation, best first. A large selection comes in several events."""

    TOPIC = Topic.SELECTED

    tasks: list[Task]
    last: bool
