"""Events that the translator learns from."""

from crowdmt_streams.events.base import Chunk, Count, Decision, Event, Name, Row, RowId, Text
from crowdmt_streams.topology import Topic


class PostEdit(Event, tag="post-edit"):
    """A person's own translation of a sentence. The newest edit of a sentence wins."""

    TOPIC = Topic.POST_EDITS
    PUBLIC = True
    UNDOABLE = True

    source: Text
    target: Text


class PairRow(Row):
    source: Text
    target: Text
    sentence_id: Name | None = None


class Pairs(Chunk, tag="pairs"):
    TOPIC = Topic.CORPUS
    UNDOABLE = True

    rows: list[PairRow]


class TargetText(Chunk, tag="target-text"):
    """Text for the language model alone."""

    TOPIC = Topic.ENGINE
    UNDOABLE = True

    rows: list[Text]


class Aligned(Decision, tag="alignments"):
    """Word alignments, one in each list for each pair; a newer one replaces an older."""

    TOPIC = Topic.ALIGNMENTS

    pairs: list[RowId]
    links: list[str]
    """Source and target token numbers, from 0, as in `0-0 1-2`."""
    forward: list[str]
    reverse: list[str]
    tokeniser: int
    """The version of the tokeniser whose tokens these are. Other versions realign the pairs."""
    learned: int | None = None
    """How many pairs stand, if this leaves none of them waiting for its first alignment."""


SpanLink = tuple[Count, Count, Count, Count]
"""The start and end of some source characters, and of the target characters that they match."""


class AlignmentCorrected(Event, tag="alignment-corrected"):
    """A person's word links for a pair, by characters, so that any tokeniser can read them."""

    TOPIC = Topic.CORRECTIONS
    UNDOABLE = True

    pair: RowId
    source: Text
    target: Text
    links: list[SpanLink]


class TermSet(Event, tag="term-set"):
    """A glossary entry, which replaces any other for its source. No target: do not translate."""

    TOPIC = Topic.ENGINE
    UNDOABLE = True

    source: Text
    target: Text | None = None


class TermRemoved(Event, tag="term-removed"):
    TOPIC = Topic.ENGINE
    UNDOABLE = True

    source: Text


class TermRow(Row):
    source: Text
    target: Text | None = None


class Terms(Chunk, tag="terms"):
    TOPIC = Topic.ENGINE
    UNDOABLE = True

    rows: list[TermRow]
