"""Events that the translator learns from."""

from crowdmt_streams.events.base import Chunk, Decision, Event, Name, Row, RowId, Text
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

    rows: list[PairRow]


class TargetText(Chunk, tag="target-text"):
    """Text for the language model alone."""

    TOPIC = Topic.ENGINE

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
